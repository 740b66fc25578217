"""Options as typed, and the Reading and Spec that they ask for."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import typer

from glmconsult.cli import splitting
from glmconsult.cli.flags import ANALYSIS, FLAGS
from glmconsult.cli.parsing import FlagCommand, takes, usage_error
from glmconsult.cli.splitting import Splitter
from glmconsult.errors import UsageError
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS
from glmconsult.spec import Reading, Spec, one_of, scale_named

OPTION_NAMES = (*ANALYSIS, "format")
ROLES = ("trials", "exposure", "frequency", "weights", "cluster", "group")
SPLIT_AT_COLUMNS = ("interaction", "scale", "levels", "reference", "merge", "step", "center", "at")
Value = TypeVar("Value")


def _once_each(option: str, pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    settled: dict[str, Value] = {}
    for name, value in pairs:
        if settled.setdefault(name, value) != value:
            raise UsageError(f"--{option} is given twice for {name!r}.", "Keep one of the two.")
    return settled


def _prior(text: str) -> tuple[str, tuple[float, float]]:
    name, _, numbers = text.rpartition("=")
    if not name or numbers.count(",") != 1:
        raise splitting.malformed("prior", text)
    mean, sd = (splitting.number("prior", part) for part in numbers.split(","))
    return name, (mean, sd)


def format_of(path: str) -> str | None:
    extension = Path(path).suffix.lower()
    return next((name for name, entry in FORMATS.items() if extension in entry.extensions), None)


@dataclass(frozen=True)
class Options:
    """`given` holds a list of texts for each option, and True for each switch, with "_" for "-" in names."""

    given: Mapping[str, Any]

    def is_set(self, name: str) -> bool:
        return bool(self.given.get(name))

    def all(self, name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.given.get(name.replace("-", "_")) or ()))

    def one(self, name: str) -> str | None:
        first, *others = self.all(name) or (None,)
        if others:
            raise UsageError(
                f"--{name} is given twice, as {first!r} and {others[0]!r}.", "Keep one of the two."
            )
        if first == "":
            raise splitting.malformed(name, first)
        if first is not None and FLAGS[name].choices:
            return one_of(f"--{name}", first.lower(), FLAGS[name].choices)
        return first

    def _values(
        self, *names: str, read: Callable[[str, str], object] = lambda _, text: text
    ) -> dict[str, Any]:
        """Those of the options that are given, as keywords."""
        texts = {name: text for name in names if (text := self.one(name))}
        return {name.replace("-", "_"): read(name, text) for name, text in texts.items()}

    @property
    def output(self) -> str | None:
        return None if self.one("output") in ("-", "/dev/stdout") else self.one("output")

    @property
    def format(self) -> str:
        return self.format_or("text")

    def format_or(self, default: str) -> str:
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

    def reading(self) -> Reading:
        return Reading(
            missing=self.all("missing"),
            **self._values("delimiter", "decimal", "encoding", "sheet", "date-order"),
            **self._values("skip-rows", read=splitting.whole_number),
        )

    def validate(self) -> None:
        """Refuse what is wrong whatever the file holds, before anything is read."""
        self.reading()
        for option in SPLIT_AT_COLUMNS:
            separators = re.findall(r"(?<!\[)[:=]", FLAGS[option].metavar or "")
            for text in self.all(option):
                if not re.fullmatch(".+".join(["", *separators, ""]), text, re.DOTALL):
                    raise splitting.malformed(option, text)
                if option == "scale":
                    scale_named(text.rpartition("=")[2])
        Options({name: texts for name, texts in self.given.items() if name not in SPLIT_AT_COLUMNS}).spec(())

    def at(self, table_names: Iterable[str]) -> dict[str, tuple[str, ...]]:
        splitter = Splitter(table_names, self.all("predictor"))
        values: dict[str, tuple[str, ...]] = {}
        for column, rest in (splitter.pair("at", text) for text in self.all("at")):
            values[column] = (*values.get(column, ()), *splitting.level_list("at", rest))
        return values

    def _by_column(
        self, splitter: Splitter, option: str, convert: Callable[[str], Value]
    ) -> dict[str, Value]:
        pairs = (splitter.pair(option, text, alone=option == "center") for text in self.all(option))
        return _once_each(option, ((column, convert(rest)) for column, rest in pairs))

    def _merges(self, splitter: Splitter) -> dict[str, dict[str, tuple[str, ...]]]:
        merges: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
        for text in self.all("merge"):
            column, rest = splitter.pair("merge", text, ":")
            merges.setdefault(column, []).append(splitting.new_and_old_levels(rest))
        return {column: _once_each("merge", pairs) for column, pairs in merges.items()}

    def spec(self, table_names: Iterable[str]) -> Spec:
        splitter = Splitter(table_names, [*self.all("predicted"), *self.all("predictor")])
        if self.is_set("brief") and self.is_set("full"):
            raise UsageError("--brief and --full cannot be combined.", "Keep one of the two.")
        return Spec(
            predictors=self.all("predictor"),
            interactions=tuple(map(splitter.interaction, self.all("interaction"))),
            scales=self._by_column(splitter, "scale", scale_named),
            levels=self._by_column(splitter, "levels", lambda text: splitting.level_list("levels", text)),
            references=self._by_column(splitter, "reference", str.strip),
            where=self.all("where"),
            merges=self._merges(splitter),
            steps=self._by_column(splitter, "step", lambda text: splitting.number("step", text)),
            centers=self._by_column(
                splitter, "center", lambda text: splitting.number("center", text) if text else None
            ),
            pairwise=self.all("pairwise"),
            priors=_once_each("prior", map(_prior, self.all("prior"))),
            detail="brief" if self.is_set("brief") else "full" if self.is_set("full") else "normal",
            figures=FORMATS[self.format].needs_figures or self.is_set("plot"),
            **self._values("predicted", "formula", "pdf", "link", "se", "method", *ROLES),
            **self._values("confidence", "null", "rope", read=splitting.number),
            **self._values("seed", read=splitting.whole_number),
        )


@cache
def _analysis_parser() -> Any:
    app = typer.Typer(add_completion=False)
    app.command("fit", cls=FlagCommand)(takes(*OPTION_NAMES)(lambda: None))
    return typer.main.get_command(app)


def parse_fit_arguments(argv: Sequence[str]) -> Options:
    """The options of `fit`, without its FILE."""
    try:
        return Options(_analysis_parser().make_context("glmconsult fit", list(argv)).params)
    except typer.TyperException as error:
        raise usage_error(error) from None
