"""One folder of the lake: a Parquet file for each day, on a disk or on an object store."""

import json
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow.fs import FileSelector, FileSystem, FileType, LocalFileSystem

from splitvote.files import write_whole
from splitvote.home import FORMAT, check_format
from splitvote.lake.patience import patient

_NOTE = b"splitvote"
_FILE = "data.parquet"


@patient
def put(filesystem: FileSystem, root: str, name: str, content: bytes | memoryview) -> None:
    """Publish a file under `root` by a single rename or copy."""
    if isinstance(filesystem, LocalFileSystem):
        write_whole(Path(root, name), content, Path(root, ".scratch"))
    else:
        # Closing a stream publishes whatever it holds, even after Ctrl-C. A move is whole.
        draft = f"{root}/.scratch/{name.replace('/', '-')}"
        with filesystem.open_output_stream(draft) as stream:
            stream.write(content)
        filesystem.move(draft, f"{root}/{name}")


class Shelf:
    """Tables by day. Each carries a note in its footer, so table and note change together."""

    def __init__(self, filesystem: FileSystem, root: str, name: str) -> None:
        self._filesystem = filesystem
        self._root = root
        self.name = name

    def _path(self, day: date) -> str:
        return f"{self._root}/{self.name}/day={day}/{_FILE}"

    @patient
    def __contains__(self, day: date) -> bool:
        return self._filesystem.get_file_info(self._path(day)).type == FileType.File

    @patient
    def days(self) -> list[date]:
        """The days on the shelf, oldest first."""
        selector = FileSelector(f"{self._root}/{self.name}", allow_not_found=True, recursive=True)
        files = self._filesystem.get_file_info(selector)
        folders = [file.path.split("/")[-2] for file in files if file.base_name == _FILE]
        return sorted(date.fromisoformat(folder.removeprefix("day=")) for folder in folders)

    @patient
    def note(self, day: date) -> dict[str, Any] | None:
        """The note of a day's table, or None if there is no table."""
        if day not in self:
            return None
        with self._open(day) as file:
            return self._note_of(file, day)

    @patient
    def read(self, day: date, columns: list[str] | None = None) -> pa.Table:
        with self._open(day) as file:
            self._note_of(file, day)
            return file.read(columns).replace_schema_metadata()

    def write(self, day: date, table: pa.Table, **note: Any) -> None:
        footer = {_NOTE: json.dumps({"format": FORMAT, **note}, default=str)}
        buffer = pa.BufferOutputStream()
        pq.write_table(table.replace_schema_metadata(footer), buffer, compression="zstd")
        name = f"{self.name}/day={day}/{_FILE}"
        put(self._filesystem, self._root, name, memoryview(buffer.getvalue()))

    @patient
    def remove(self, day: date) -> None:
        if day in self:
            self._filesystem.delete_dir(self._path(day).removesuffix(f"/{_FILE}"))

    def _open(self, day: date) -> pq.ParquetFile:
        return pq.ParquetFile(self._path(day), filesystem=self._filesystem)

    def _note_of(self, file: pq.ParquetFile, day: date) -> dict[str, Any]:
        note = json.loads(file.metadata.metadata[_NOTE])
        check_format(note["format"], self._path(day))
        return note
