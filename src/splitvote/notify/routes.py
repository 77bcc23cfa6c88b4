"""Sending a message by each kind of route. No error ever repeats a URL, which may hold a token."""

import logging
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx

from splitvote.errors import Failure
from splitvote.notify.notices import Message
from splitvote.settings.routes import Route

_TIMEOUT_SECONDS = 10

# Both libraries log the URLs that they call. A filter outlasts Prefect's set-up of logging.
for _library in ("apprise", "httpx"):
    logging.getLogger(_library).addFilter(lambda record: False)


def send(route: Route, message: Message) -> None:
    """Deliver a message, or raise a Failure that says why not."""
    url = route.url.get_secret_value()
    if route.kind == "apprise":
        _apprise(url, message)
    elif route.kind == "webhook":
        call(
            "POST",
            url,
            json=message.model_dump(mode="json"),
            headers={"Idempotency-Key": message.id},
        )
    else:
        base = url.rstrip("/").removesuffix("/api/v2/alerts")
        call("POST", f"{base}/api/v2/alerts", json=_alertmanager_alerts(message))


def call(method: str, url: str, **request: Any) -> None:
    """Make a request that must succeed."""
    try:
        response = httpx.request(method, url, timeout=_TIMEOUT_SECONDS, **request)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Failure(f"the receiver could not be reached ({type(error).__name__})") from None
    if not response.is_success:
        raise Failure(f"the receiver answered with HTTP {response.status_code}")


def _apprise(url: str, message: Message) -> None:
    import apprise  # It loads a hundred plug-ins, so only those who use it wait for it.

    # Without image URLs, no receiver is sent to fetch anything from the internet.
    sender = apprise.Apprise(asset=apprise.AppriseAsset(image_url_mask="", image_url_logo=""))
    if not sender.add(url):
        raise Failure("Apprise does not understand the route's url")
    urgency = {"record": "info", "page": "failure"}.get(message.action, "warning")
    body = f"{message.text}\nId: {message.id}"
    if not sender.notify(body, message.title, urgency, body_format=apprise.NotifyFormat.TEXT):
        raise Failure("the receiver could not be reached, or refused the message")


def _alertmanager_alerts(message: Message) -> list[dict[str, Any]]:
    # Alertmanager resolves an alert that is not sent again, unless it is told when it ends.
    ends = datetime.now(UTC) + timedelta(days=1)
    return [
        {
            "labels": {
                "alertname": "splitvote",
                "id": notice.id,
                "kind": notice.kind,
                "action": notice.action,
                **notice.model_dump(mode="json", include={"day", "tier"}, exclude_none=True),
            },
            "annotations": {"summary": notice.title, "description": notice.text},
            "generatorURL": message.link,
            "endsAt": ends.isoformat(),
        }
        for notice in message.alerts
    ]
