"""What a page is made of. Every string is plain text: only the renderers know markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar


@dataclass(frozen=True)
class Link:
    """Text that leads to a route of the MLflow UI."""

    text: str
    route: str
    #: MLflow lets no link lead out of an HTML file, so there this says the way instead.
    directions: str = ""


@dataclass(frozen=True)
class Paragraph:
    """Sentences, after a few words in bold and before any links."""

    kind: ClassVar[str] = "paragraph"
    text: str
    lead: str = ""
    links: Sequence[Link] = ()


@dataclass(frozen=True)
class Table:
    """A table whose first `left` columns are words and whose others are figures."""

    kind: ClassVar[str] = "table"
    headers: Sequence[str]
    rows: Sequence[Sequence[str | Link]]
    left: int = 1


@dataclass(frozen=True)
class Picture:
    """A plot, with words for those who cannot see it."""

    kind: ClassVar[str] = "picture"
    name: str
    words: str
    svg: str


@dataclass(frozen=True)
class Code:
    """Lines of Python. They are shown unescaped in Markdown, so never a user's text."""

    kind: ClassVar[str] = "code"
    text: str


Block = Paragraph | Table | Picture | Code


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. The first section of a page has none."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """Sections, the most important first: where room is short, the last ones are left out."""

    title: str
    sections: Sequence[Section]
    #: From this time on, the HTML tells its reader that it is out of date.
    expires: datetime | None = None

    @property
    def pictures(self) -> list[Picture]:
        blocks = (block for section in self.sections for block in section.blocks)
        return [block for block in blocks if isinstance(block, Picture)]
