"""The bytes of a file, a pipe or standard input, and their text."""

import codecs
import gzip
import mmap
import os
import sys
import zlib
from collections.abc import Iterator

from glmconsult.errors import DataError, UsageError, suggest

Content = bytes | mmap.mmap
PIECE = 1 << 20
MAP_FROM = 32 * PIECE


def read_content(source: str) -> Content:
    try:
        if source == "-":
            return sys.stdin.buffer.read()
        with open(os.path.expanduser(source), "rb") as file:
            if os.fstat(file.fileno()).st_size >= MAP_FROM:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            return file.read()
    except FileNotFoundError:
        folder, name = os.path.split(source)
        near = suggest(name, os.listdir(folder or ".")) if os.access(folder or ".", os.R_OK) else ""
        hint = near if near.endswith("?") else "Check its name and its folder."
        raise UsageError(f"There is no file {source!r}.", hint) from None
    except OSError as error:
        raise UsageError(f"{source!r} cannot be read: {error.strerror}.", "Name a data file.") from None


def release(content: Content) -> None:
    """Lets go of the pages of a mapped file, which would otherwise count as this program's memory."""
    if isinstance(content, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        content.madvise(mmap.MADV_DONTNEED)


def pieces(content: Content) -> Iterator[bytes]:
    for start in range(0, len(content), PIECE):
        yield content[start : start + PIECE]
        release(content)


def whole_lines(content: Content, span: slice, outside_quotes: bool = False) -> Iterator[slice]:
    """The span in pieces that end with a line."""
    start, end, _ = span.indices(len(content))
    while start < end:
        stop = content.find(b"\n", start + 2 * PIECE, end) + 1 or end
        while outside_quotes and stop < end and content[start:stop].count(b'"') % 2:
            stop = content.find(b"\n", stop, end) + 1 or end
        yield slice(start, stop)
        start = stop


def unzipped(content: Content, source: str) -> Content:
    if content[:2] != b"\x1f\x8b":
        return content
    try:
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error):
        raise DataError(f"{source} is a damaged or unfinished gzip file.", "Copy it again.") from None


def decoded(content: Content, encoding: str | None, source: str) -> Iterator[str]:
    """The text, a piece at a time."""
    name = "utf-8-sig" if (encoding or "utf8").lower() in ("utf8", "utf-8") else str(encoding)
    try:
        "a".encode(name)  # refuses codecs such as hex, which do not make text
        yield from codecs.iterdecode(pieces(content), name)
    except LookupError:
        raise UsageError(f"There is no encoding {name!r}.", "Try utf-8, cp1252 or utf-16.") from None
    except UnicodeError:
        before = str(content, name, "replace").partition("\ufffd")[0]
        line = 1 + max(before.count("\n"), before.count("\r"))
        raise DataError(
            f"Line {line} of {source} is not {encoding or 'UTF-8'} text.",
            "Name its encoding, such as --encoding cp1252 (Excel's CSV on Windows) or --encoding utf-16.",
        ) from None
