"""Rendering a page. All text passes through here, to lose its addresses and be escaped."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, select_autoescape
from markupsafe import Markup, escape

from splitvote.links import CLASSIC_VIEW
from splitvote.privacy import scrub
from splitvote.reports.page import Link, Page, Picture

#: Messages quote commands. No other backticks count, since they could be a user's.
_COMMAND = re.compile(r"`(splitvote [A-Za-z0-9 -]+)`")

#: Markup anywhere, markup at the start of a line, and the dot that makes `www.` a link.
_MARKDOWN = re.compile(r"[!#$&*:<=>@\[\\\]^_`{|}~]|^[-+]|(?<=\d)[.)](?= )|(?<=www)\.", re.I)


def as_html(page: Page) -> str:
    """One file that needs nothing else."""
    return _template("page.html", _html).render(page=page)


def as_markdown(
    page: Page,
    limit: int,
    links: Sequence[Link] = (),
    locate: Callable[[Picture], str] | None = None,
) -> str:
    """As many whole sections as fit in `limit` characters. `locate` gives a picture's URL."""
    template = _template("page.md", _markdown)
    for count in range(len(page.sections), -1, -1):
        text = template.render(page=page, count=count, links=links, locate=locate)
        if len(text) <= limit:
            break
    return text


def _plain(text: str) -> str:
    """One line, without the controls that could reorder or hide what stands beside it."""
    line = " ".join(scrub(text).split())
    return "".join(character if character.isprintable() else "\ufffd" for character in line)


def _html(value: Any) -> Markup:
    if isinstance(value, Markup):
        return value
    text = escape(_plain(value.text if isinstance(value, Link) else str(value)))
    return Markup(_COMMAND.sub(r"<code>\1</code>", str(text)))


def _markdown(value: Any) -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, Link):
        return f"[{_markdown(value.text)}](#{value.route}{CLASSIC_VIEW})"
    # Character references, because dialects differ on what a backslash may escape.
    parts = _COMMAND.split(_plain(str(value)))
    parts[::2] = [_MARKDOWN.sub(lambda match: f"&#{ord(match[0])};", part) for part in parts[::2]]
    return "`".join(parts)


@cache
def _template(name: str, escaped: Callable[[Any], str]) -> Template:
    """A template that escapes every value in it, unless the value is marked as safe."""
    environment = Environment(
        loader=PackageLoader("splitvote.reports"),
        autoescape=select_autoescape(),
        finalize=escaped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)
