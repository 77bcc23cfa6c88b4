"""The MLflow UI on the home's store."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from splitvote.cli.logins import mlflow_login
from splitvote.cli.prefect_server import local_name
from splitvote.cli.servers import Server, started
from splitvote.cli.terminal import quieten_libraries
from splitvote.extras import require
from splitvote.home import Home
from splitvote.tracking.server import APP_NAME, usual_host_names

# These are for generative models. The job runner costs nine processes and 2 GB, and the
# catalogue is a download that nobody asked for.
_UNUSED_PARTS = {
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


@contextmanager
def mlflow_server(home: Home, host: str, port: int) -> Iterator[tuple[Server, str]]:
    """Start the UI, wait for it, and yield it with its URL."""
    quieten_libraries()  # MLflow looks at this when it is imported.
    from splitvote.tracking.database import prepare_database

    url = f"http://{local_name(host)}:{port}"
    variables = {
        # In a variable, since a database's password would show in the list of processes.
        "MLFLOW_BACKEND_STORE_URI": prepare_database(home),
        **_UNUSED_PARTS,
        **_known_by(url, home.settings.serve.mlflow_url or url),
    }
    command = ["mlflow", "server", "--host", host, "--port", str(port), "--workers", "1"]
    command += ["--default-artifact-root", home.artifacts.as_uri(), "--no-serve-artifacts"]
    if login := mlflow_login():
        require("auth", "A login for MLflow")
        variables |= _demand(home, port, *login)
    command += ["--app-name", "basic-auth" if login else APP_NAME]
    with started("MLflow's server", command, variables, home.logs / f"mlflow-{port}.log") as server:
        server.wait_for(f"{url}/health")
        yield server, url


def _known_by(*urls: str) -> dict[str, str]:
    """MLflow turns away a browser that calls it by a name that it was not told of."""
    parts = [urlsplit(url) for url in urls]
    lists = {
        "MLFLOW_SERVER_ALLOWED_HOSTS": [*usual_host_names(), *(p.netloc for p in parts)],
        "MLFLOW_SERVER_CORS_ALLOWED_ORIGINS": [f"{p.scheme}://{p.netloc}" for p in parts],
    }
    return {name: os.environ.get(name) or ",".join(values) for name, values in lists.items()}


def _demand(home: Home, port: int, user: str, password: str) -> dict[str, str]:
    """The variables that make this the only login. MLflow would keep an old one valid."""
    from splitvote.tracking.database import sqlite_uri

    folder = home.state / f"mlflow-login-{port}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    config = folder / "config.ini"
    config.write_text(
        "[mlflow]\ndefault_permission = NO_PERMISSIONS\nauth_cache_ttl_seconds = 60\n"
        f"database_uri = {sqlite_uri(folder / 'users.db').replace('%', '%%')}\n"
    )
    return {
        "MLFLOW_AUTH_CONFIG_PATH": str(config),
        "MLFLOW_AUTH_ADMIN_USERNAME": user,
        "MLFLOW_AUTH_ADMIN_PASSWORD": password,
        "MLFLOW_FLASK_SERVER_SECRET_KEY": secrets.token_hex(),
    }
