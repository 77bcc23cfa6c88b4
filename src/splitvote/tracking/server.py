"""MLflow's server as splitvote runs it. MLflow finds `create_app` by the entry point's name."""

from collections.abc import Awaitable, Callable
from typing import Any

App = Callable[[Any, Any, Any], Awaitable[None]]

APP_NAME = "splitvote"

_ASSISTANT = "/mlflow/assistant"


def create_app() -> App:
    """The usual server without its Assistant, which runs commands for any visitor on loopback."""
    from mlflow.server.fastapi_app import app
    from starlette.responses import JSONResponse

    async def without_assistant(scope: Any, receive: Any, send: Any) -> None:
        refusal = JSONResponse({"detail": "splitvote turns the Assistant off."}, 403)
        await (refusal if _ASSISTANT in scope.get("path", "") else app)(scope, receive, send)

    return without_assistant


def usual_host_names() -> list[str]:
    """The names by which a browser may call the server unless it is told of others."""
    from mlflow.server.security_utils import get_default_allowed_hosts

    return get_default_allowed_hosts()
