"""The logins of the home's own servers. They are the variables that the servers' clients read."""

import ipaddress
import os

from splitvote.errors import InputError

_PREFECT = ("PREFECT_API_AUTH_STRING", "PREFECT_SERVER_API_AUTH_STRING")
_MLFLOW = ("MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD")

#: MLflow's own rule.
_SHORTEST_PASSWORD = 12


def prefect_login() -> str | None:
    """`user:password`, if the environment gives Prefect a login."""
    given = {value for name in _PREFECT if (value := os.environ.get(name))}
    if len(given) > 1:
        raise InputError(f"{' and '.join(_PREFECT)} differ. Set the first alone.")
    for login in given:
        user, _, password = login.partition(":")
        _check(user, password, f"Set {_PREFECT[0]} to user:password")
        return login
    return None


def use_prefect_login(login: str) -> None:
    """Have the server that this process starts demand the login, and its clients give it."""
    os.environ.update(dict.fromkeys(_PREFECT, login))


def mlflow_login() -> tuple[str, str] | None:
    """The user and password, if the environment gives MLflow a login."""
    user, password = (os.environ.get(name, "") for name in _MLFLOW)
    if not (user or password):
        return None
    _check(user, password, f"Set both {' and '.join(_MLFLOW)}")
    return user, password


def check_exposure(host: str) -> None:
    """Refuse to listen where other machines can connect, unless both servers demand a login."""
    if not _is_loopback(host) and not (prefect_login() and mlflow_login()):
        raise InputError(
            f"serve.host is {host}, which is beyond loopback, so both servers need a login. Set "
            f"{_PREFECT[0]} to user:password, and {' and '.join(_MLFLOW)}."
        )


def _check(user: str, password: str, advice: str) -> None:
    if not user or len(password) < _SHORTEST_PASSWORD:
        raise InputError(f"{advice}, with a password of {_SHORTEST_PASSWORD} characters or more.")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
