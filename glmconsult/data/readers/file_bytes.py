"""The bytes of a file, a pipe or standard input."""

import gzip
import io
import os
import sys
import zlib
from dataclasses import dataclass

from glmconsult.data.limits import MAX_GZIP_EXPANSION, check_expansion
from glmconsult.errors import DataError, UsageError, suggest

PIECE = 1 << 21
LARGE = 16 * PIECE


@dataclass(frozen=True)
class LargeFile:
    """Read a slice at a time, so that it takes no memory. A mapped file that shrinks would kill the run."""

    path: str
    size: int
    modified: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(self.size)
        with opened(self) as file:
            file.seek(start)
            data = file.read(stop - start)
        self.check()
        return data

    def check(self) -> None:
        now = os.stat(self.path) if os.access(self.path, os.R_OK) else None
        if not now or (now.st_size, now.st_mtime_ns) != (self.size, self.modified):
            raise DataError(f"{self.path} changed while it was read.", "Run again when it is complete.")


Content = bytes | LargeFile


def opened(content: Content) -> io.BufferedIOBase:
    if isinstance(content, bytes):
        return io.BytesIO(content)
    content.check()
    return open(content.path, "rb")


def read_content(source: str) -> Content:
    try:
        if source == "-":
            return sys.stdin.buffer.read()
        with open(path := os.path.expanduser(source), "rb") as file:
            if (status := os.fstat(file.fileno())).st_size >= LARGE:
                return LargeFile(os.path.abspath(path), status.st_size, status.st_mtime_ns)
            return file.read()
    except FileNotFoundError:
        folder, name = os.path.split(source)
        near = suggest(name, os.listdir(folder or ".")) if os.access(folder or ".", os.R_OK) else ""
        hint = near if near.endswith("?") else "Check its name and its folder."
        raise UsageError(f"There is no file {source!r}.", hint) from None
    except OSError as error:
        raise UsageError(f"{source!r} cannot be read: {error.strerror}.", "Name a data file.") from None


def unzipped(content: Content, source: str) -> Content:
    if content[:2] != b"\x1f\x8b":
        return content
    try:
        with opened(content) as packed, gzip.GzipFile(fileobj=packed) as file, io.BytesIO() as unpacked:
            while unpacked.write(file.read(PIECE)):
                check_expansion(packed.tell(), unpacked.tell(), MAX_GZIP_EXPANSION, source)
            return unpacked.getvalue()
    except (OSError, EOFError, zlib.error):
        raise DataError(f"{source} is a damaged or unfinished gzip file.", "Copy it again.") from None


def unknown_encoding(name: str | None) -> UsageError:
    return UsageError(f"There is no encoding {name!r}.", "Try utf-8, cp1252 or utf-16.")
