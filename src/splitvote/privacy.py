"""Keeping addresses and secrets out of text that leaves the home."""

import hmac
import ipaddress
import os
import re

_URL = re.compile(r"\b([a-z][a-z0-9+.-]*://)[^\s'\"<>]*@", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(
    r"(?i)\b(\w*(?:password|passwd|token|secret|signature|credential|key)\w*=)[^\s&'\"]+"
)
_SECRET_VARIABLE = re.compile(r"^(MLFLOW|PREFECT|AWS|PG).*(PASSWORD|TOKEN|SECRET|AUTH_STRING|KEY)")
_IPV4 = re.compile(r"(?<!\d)\d{1,3}(?:\.\d{1,3}){3}(?!\d)")
_IPV6 = re.compile(r"(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{0,4}", re.IGNORECASE)


def hide_secrets(text: str) -> str:
    """Remove the credentials in URLs, and the values of the servers' secret variables."""
    for name, value in os.environ.items():
        if len(value) >= 6 and _SECRET_VARIABLE.match(name):
            text = text.replace(value, "***")
    return _SECRET_PARAMETER.sub(r"\1***", _URL.sub(r"\1***@", text))


def scrub(text: str) -> str:
    """Make text fit for MLflow and Prefect, which have no login by default."""
    return _IPV6.sub(_hide_address, _IPV4.sub(_hide_address, hide_secrets(text)))


def _hide_address(match: re.Match[str]) -> str:
    try:
        address = ipaddress.ip_address(match[0])
    except ValueError:
        return match[0]
    return match[0] if address.is_loopback or address.is_unspecified else "[address]"


def pseudonym(address: str, key: bytes) -> str:
    """A host's stand-in name: the same every day, and meaningless without the home's key."""
    return "host-" + hmac.new(key, address.encode(), "sha256").hexdigest()[:8]
