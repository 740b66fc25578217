"""A command in the quoting of a shell. What is stored is POSIX; what is shown suits the shell at hand."""

import os
import re
import shlex
from collections.abc import Callable
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

FLAG = re.compile(r"--?[a-z][a-z-]*")
BARE_ON_WINDOWS = re.compile(rf"{FLAG.pattern}|-|[\w.][\w./\\:=+-]*")


def _spelt(character: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(character))


def _is_shown(text: str, ascii_only: bool) -> bool:
    return text.isprintable() and (text.isascii() or not ascii_only)


def quoted(word: str, ascii_only: bool = False) -> str:
    """One word of a POSIX shell. Control characters are spelt out, so that printing it cannot act."""
    if _is_shown(word, ascii_only):
        return shlex.quote(word)
    return "$'" + "".join(c if _is_shown(c, ascii_only) and c not in "\\'" else _spelt(c) for c in word) + "'"


def _words(command: str) -> list[str]:
    """The inverse of `quoted`."""

    def plainly(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        return shlex.quote(os.fsdecode(unquote_to_bytes(found[1].replace("%", "%25").replace("\\x", "%"))))

    return shlex.split(re.sub(r"""\$'([^']*)'|'[^']*'|"[^"]*\"""", plainly, command))


def _for_powershell(word: str, ascii_only: bool) -> str:
    if _is_shown(word, ascii_only):
        return word if BARE_ON_WINDOWS.fullmatch(word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"

    def escaped(c: str) -> str:
        if not _is_shown(c, ascii_only):
            return f"$([char]::ConvertFromUtf32({ord(c)}))"
        return f"`{c}" if c in '`$"“”„' else c

    return f'"{"".join(map(escaped, word))}"'


def _for_windows_powershell(word: str, ascii_only: bool) -> str:
    """Before version 7.3, it hands a word's quotation marks to a program unescaped."""
    return _for_powershell(word.replace('"', '""') if " " in word else word.replace('"', '\\"'), ascii_only)


def _for_cmd(word: str, _: bool) -> str:
    """%NAME% expands even inside quotation marks, but %"NAME"% names no variable."""
    if BARE_ON_WINDOWS.fullmatch(word):
        return word
    parts = (re.sub(r'\\+(?="|$)', r"\g<0>\g<0>", part).replace('"', '""') for part in word.split("%"))
    return "%".join(f'"{part}"' for part in parts)


class Shell(NamedTuple):
    quote: Callable[[str, bool], str]
    continuation: str


POSIX = Shell(quoted, "\\")
SHELLS = {
    "pwsh": Shell(_for_powershell, "`"),
    "powershell": Shell(_for_windows_powershell, "`"),
    "cmd": Shell(_for_cmd, "^"),
}


@cache
def shell_at_hand() -> Shell:
    import shellingham  # type: ignore[import-untyped]

    try:
        return SHELLS.get(shellingham.detect_shell()[0], POSIX)
    except shellingham.ShellDetectionFailure:
        return POSIX


def command_lines(
    command: str, width: int, ascii_only: bool = False, measure: Callable[[str], int] = len
) -> list[str]:
    """Lines that paste into the shell at hand as this one POSIX command. An option stays with its value."""
    shell, room = shell_at_hand(), width - 4
    pieces: list[str] = []
    for word in (shell.quote(word, ascii_only) for word in _words(command)):
        is_value = pieces and FLAG.fullmatch(pieces[-1]) and not FLAG.fullmatch(word)
        joins = is_value and measure(f"{pieces[-1]} {word}") <= room
        pieces.append(f"{pieces.pop()} {word}" if joins else word)
    lines = pieces[:1]
    for piece in pieces[1:]:
        if measure(f"{lines[-1]} {piece}") <= width - 2:
            lines[-1] += f" {piece}"
        else:
            lines[-1] += f" {shell.continuation}"
            lines.append(f"  {piece}")
    return lines
