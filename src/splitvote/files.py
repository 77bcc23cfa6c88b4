"""Writing a local file so that readers, and the run after a crash, see it whole or not at all."""

import os
import uuid
from pathlib import Path


def write_whole(path: Path, content: bytes | memoryview, scratch: Path) -> None:
    """Write `content` in `scratch`, a folder on the same disk, then rename it to `path`."""
    scratch.mkdir(parents=True, exist_ok=True)
    draft = scratch / uuid.uuid4().hex
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
