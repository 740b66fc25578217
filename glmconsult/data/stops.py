"""An error for data that can be read in several ways, with the options that choose each."""

from collections.abc import Iterable, Mapping, Sequence

from glmconsult.command import pairs
from glmconsult.errors import DataError, WayOut
from glmconsult.shells import quoted


def stop(problem: str, ways: Sequence[WayOut], otherwise: str = "") -> DataError:
    """Each label is a statement about the data, and the likeliest comes first."""
    # No option ends a sentence, since the full stop would be copied with it.
    hints = [f"Add {' '.join(map(quoted, way.arguments))} if {way.label}." for way in ways]
    return DataError(problem, " ".join([*hints, otherwise]).strip(), ways)


def as_missing(name: str, texts: Iterable[str]) -> list[str]:
    return [word for text in texts for word in ("--missing", f"{name}={text}")]


def as_merged(name: str, new_of_old: Mapping[str, str]) -> list[str]:
    merges: dict[str, list[str]] = {}
    for old, new in new_of_old.items():
        merges.setdefault(new, []).append(old)
    return [word for pair in pairs({name: merges}) for word in ("--merge", pair)]
