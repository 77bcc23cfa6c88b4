"""Which of the inbox's files are new. Files stay where they are, so the home keeps a list."""

import hashlib
from pathlib import Path
from typing import Any

from splitvote.digest import digest
from splitvote.home import Home
from splitvote.readers import Source, find_sources


class Inbox:
    """The inbox as one run finds it."""

    def __init__(self, home: Home, append: bool) -> None:
        self._home = home
        self._seen: dict[str, Any] = home.recall("inbox", {})
        self._found: dict[str, Any] = {}
        # A refused file deserves another try when the rules that refused it have changed.
        settings = home.settings
        self._rules = digest(settings.input.model_dump(), settings.ingest.model_dump(), append)

    def new_sources(self) -> list[Source]:
        """The files that have not been dealt with in their present form."""
        if not any(self._home.inbox.iterdir()):
            return []
        sources = find_sources(self._home.inbox, self._home.settings.input)
        new = {path for path in {source.path for source in sources} if self._is_new(path)}
        return [source for source in sources if source.path in new]

    def _is_new(self, path: Path) -> bool:
        name = self._name(path)
        before = self._seen.get(name, {})
        try:
            status = path.stat()
            stamp = [status.st_size, status.st_mtime_ns]
            content = before["content"] if before.get("stamp") == stamp else _content_hash(path)
        except OSError:
            return True  # The reader will say what is wrong with it.
        same = before.get("content") == content and before.get("refused") in (None, self._rules)
        self._found[name] = {**(before if same else {}), "stamp": stamp, "content": content}
        return not same

    def done(self, refused: set[Path]) -> None:
        """Note that every new file has been dealt with."""
        for name in set(map(self._name, refused)) & set(self._found):
            self._found[name]["refused"] = self._rules
        self._home.remember("inbox", self._found)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._home.inbox).as_posix()


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
