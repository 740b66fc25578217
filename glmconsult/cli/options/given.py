"""Options as typed, and the Reading and Spec that they ask for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glmconsult.cli.options.flags import FLAGS
from glmconsult.cli.options.values import Splitter, number, value_of
from glmconsult.errors import UsageError
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS
from glmconsult.spec import Option, Reading, Spec, declared, one_of


def _once_each(option: str, pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    settled: dict[str, Any] = {}
    for name, value in pairs:
        if settled.setdefault(name, value) != value:
            raise UsageError(f"--{option} is given twice for {name!r}.", "Keep one of the two.")
    return settled


def format_of(path: str) -> str | None:
    extension = Path(path).suffix.lower()
    return next((name for name, entry in FORMATS.items() if extension in entry.extensions), None)


@dataclass(frozen=True)
class Options:
    """`given` holds a list of texts for each option, and True for each switch, by its long name."""

    given: Mapping[str, Any]

    def is_set(self, name: str) -> bool:
        return bool(self.given.get(name))

    def all(self, name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.given.get(name) or ()))

    def one(self, name: str) -> str | None:
        first, *others = self.all(name) or (None,)
        if others:
            raise UsageError(
                f"--{name} is given twice, as {first!r} and {others[0]!r}.", "Keep one of the two."
            )
        if first == "":
            raise UsageError(f"--{name} cannot be empty.", "Give it a value.")
        if first is not None and name in FLAGS and FLAGS[name].choices:
            return one_of(f"--{name}", first.lower(), FLAGS[name].choices)
        return first

    @property
    def output(self) -> str | None:
        return None if self.one("output") in ("-", "/dev/stdout") else self.one("output")

    def format(self, default: str = "text") -> str:
        if named := self.one("format"):
            return named
        if not self.output or not Path(self.output).suffix:
            return default
        if implied := format_of(self.output):
            return implied
        extensions = listed((entry.extensions[0] for entry in FORMATS.values()), last="or")
        raise UsageError(
            f"The name {self.output!r} implies no format.",
            f"End it in {extensions}, or give --format. For a picture, use --plot.",
        )

    @property
    def figure_width(self) -> float | None:
        if (text := self.one("figure-width")) is None:
            return None
        if not 50 <= (width := number("figure-width", text)) <= 300:
            raise UsageError(
                f"--figure-width cannot be {text}.", "Give millimetres from 50 to 300, such as 85."
            )
        return width

    def pairs(self, name: str, splitter: Splitter) -> dict[str, list[Any]]:
        """The values given for each key."""
        values: dict[str, list[Any]] = {}
        for key, value in (splitter.pair(name, text) for text in self.all(name)):
            values.setdefault(key, []).append(value)
        return values

    def _value(self, option: Option, splitter: Splitter) -> Any:
        name = option.name
        if option.is_keyed:
            pairs = self.pairs(name, splitter)
            if not splitter.names:  # where each key ends is still a guess, so a repeat proves nothing
                return {key: dict(each) if ":" in option.form else each[0] for key, each in pairs.items()}
            if ":" in option.form:
                return {key: _once_each(name, values) for key, values in pairs.items()}
            return _once_each(name, ((key, value) for key, values in pairs.items() for value in values))
        if option.form == "A:B":
            return tuple(splitter.chain(name, text) for text in self.all(name))
        if option.repeats:
            return self.all(name)
        return value_of(name, self.one(name) or "") if option.form else True

    def fields(self, record: type[Reading | Spec], names: Sequence[str] = ()) -> dict[str, Any]:
        splitter = Splitter(names, [*self.all("predicted"), *self.all("focus"), *self.all("predictor")])
        given = {field: option for field, option in declared(record).items() if self.is_set(option.name)}
        return {field: self._value(option, splitter) for field, option in given.items()}

    def reading(self) -> Reading:
        return Reading(**self.fields(Reading))

    def spec(self, table_names: Sequence[str]) -> Spec:
        if self.is_set("brief") and self.is_set("full"):
            raise UsageError("--brief and --full cannot be combined.", "Keep one of the two.")
        return Spec(
            **self.fields(Spec, table_names),
            detail="brief" if self.is_set("brief") else "full" if self.is_set("full") else "normal",
            figures=FORMATS[self.format()].needs_figures or self.is_set("plot"),
        )

    def plus(self, later: "Options") -> "Options":
        """A later value joins a list, and replaces a single value."""
        given = dict(self.given)
        for name, flag in FLAGS.items():
            if later.is_set(name):
                given[name] = [*self.all(name), *later.all(name)] if flag.repeats else later.given[name]
        return Options(given)

    def checked(self) -> "Options":
        """Refuses what is wrong whatever the file holds, before anything is read."""
        self.reading()
        self.spec(())
        if (self.figure_width or self.one("figure")) and not self.is_set("plot"):
            raise UsageError("--figure and --figure-width say what --plot saves.", "Add --plot.")
        return self
