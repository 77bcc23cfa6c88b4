"""Reaching the place that a lake's URL names: a local folder, or a prefix in an S3 bucket."""

import os
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from pyarrow.fs import FileSystem, LocalFileSystem, S3FileSystem

from splitvote.errors import InputError

_OPTIONS = ("endpoint_override", "region", "scheme")


def locate(url: str) -> tuple[FileSystem, str]:
    """The file system, and the lake's path in it. A refusal never repeats the URL."""
    if "://" not in url:
        return LocalFileSystem(), Path(url).absolute().as_posix()
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    if "@" in url:
        raise InputError(
            "The lake_url setting must hold no keys, since it is sent to workers. "
            "Put them in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    is_known = set(options) <= set(_OPTIONS) and options.get("scheme") in (None, "http", "https")
    if parts.scheme != "s3" or not parts.netloc or not is_known:
        raise InputError(
            "The lake_url setting must be a folder or s3://BUCKET/PREFIX, whose only options are "
            "endpoint_override=HOST:PORT, region=NAME and scheme=http or https."
        )
    return _s3(**options), f"{parts.netloc}{unquote(parts.path)}".rstrip("/")


@cache
def _s3(
    endpoint_override: str | None = None, region: str | None = None, scheme: str = "https"
) -> S3FileSystem:
    variable = os.environ.get
    return S3FileSystem(
        endpoint_override=endpoint_override
        or variable("AWS_ENDPOINT_URL_S3")
        or variable("AWS_ENDPOINT_URL"),
        # Without a region, the client would ask the network for one.
        region=region or variable("AWS_REGION") or variable("AWS_DEFAULT_REGION") or "us-east-1",
        scheme=scheme,
    )
