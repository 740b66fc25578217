"""A quick look through the bytes of a large text file, for any row that would need tidying."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.data.cleaning.totals import SUMS
from glmconsult.data.readers.arrow_arrays import flags
from glmconsult.data.readers.file_bytes import Content, release, whole_lines
from glmconsult.threads import in_parallel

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

    def scanned(piece: slice) -> tuple[int, list[int] | None]:
        """How many lines the piece ends, and which of its lines are blank; None if one is untidy."""
        # A piece starts with the line end before it, so that patterns can find the start of a row.
        before = int(piece.start > 0)
        data = pa.py_buffer(content)[piece.start - before : piece.stop]
        is_end = np.frombuffer(data, np.uint8)[before:] == ord("\n")
        ended = int(np.count_nonzero(is_end))
        if not _has(data, rf"{untidy}|\n\r?\n"):
            return ended, []
        found = [each.end() - before for each in BLANK_LINE.finditer(data)]
        return ended, None if _has(data, untidy) else np.searchsorted(np.flatnonzero(is_end), found).tolist()

    line, blank = first_line, []
    for ended, own in in_parallel(scanned, whole_lines(content, span)):
        if own is None:
            return None
        blank += [line - first_line + each for each in own]
        line += ended
        release(content)
    return np.delete(np.arange(first_line, line + 1), blank).data if blank else range(first_line, line + 1)
