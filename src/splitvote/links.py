"""Addresses in the MLflow UI, worked out without loading MLflow."""

import os
from urllib.parse import urlsplit

from splitvote.home import Home

#: Without this, the UI opens on its pages for generative models.
CLASSIC_VIEW = "?workflowType=machine_learning"


def tracking_server() -> str | None:
    """The MLflow server that the environment names, less any credentials."""
    parts = urlsplit(os.environ.get("MLFLOW_TRACKING_URI", ""))
    if parts.scheme not in ("http", "https"):
        return None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def front_page(home: Home, base: str | None = None) -> str:
    """Where to look first: at `base`, or else where people reach this home's MLflow."""
    serve = home.settings.serve
    base = (
        base or serve.mlflow_url or tracking_server() or f"http://{serve.host}:{serve.mlflow_port}"
    )
    return f"{base.rstrip('/')}/#{home.recall('front_page', '/experiments')}{CLASSIC_VIEW}"
