"""A quick look through the bytes of a large text file, for any row that would need tidying."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.data.arrow import flags
from glmconsult.data.content import PIECE, Content, release
from glmconsult.data.totals import SUMS

BLANK_LINE = re.compile(rb"\n(?=\r?\n)")


def untidy_pattern(delimiter: str, first_name: str) -> str:
    """Finds a row of separators, a note, a total, a repeat of the names or a padded quote."""
    mark = f"\\x{ord(delimiter):02x}"
    name = "".join(f"\\x{{{ord(char):x}}}" for char in first_name)
    repeat = rf'|{name} *"?{mark}' if name else ""
    starts = rf'\n(?:[{mark}" ]+[\r\n]|\x{{feff}}|[{mark}" ]*(?:#\s|(?i:{SUMS})\b{repeat}))'
    return rf'{starts}|[{mark}" *](?i:{SUMS})[*:" ]*[{mark}\r\n]|{mark} +"'


def _has(data: pa.Buffer, pattern: str) -> bool:
    offsets = pa.py_buffer(np.array([0, len(data)], np.int32))
    text = pa.Array.from_buffers(pa.string(), 1, [None, offsets, data])
    text.validate(full=True)
    return bool(flags(pc.match_substring_regex(text, pattern))[0])


def plain_lines(content: Content, span: slice, first_line: int, untidy: str) -> Sequence[int] | None:
    """The line of each row in the span, or None if any is untidy. Bytes that are no text are ArrowInvalid."""
    start, line, blank = span.start, first_line, []
    while start < span.stop:
        stop = content.find(b"\n", start + PIECE, span.stop) + 1 or span.stop
        # A piece starts with the line end before it, so that patterns can find the start of a row.
        before = int(start > 0)
        data = pa.py_buffer(content)[start - before : stop]
        is_end = np.frombuffer(data, np.uint8)[before:] == ord("\n")
        if _has(data, rf"{untidy}|\n\r?\n"):
            if _has(data, untidy):
                return None
            found = [each.end() - before for each in BLANK_LINE.finditer(data)]
            blank += (line - first_line + np.searchsorted(np.flatnonzero(is_end), found)).tolist()
        line, start = line + int(np.count_nonzero(is_end)), stop
        release(content)
    return np.delete(np.arange(first_line, line + 1), blank).data if blank else range(first_line, line + 1)
