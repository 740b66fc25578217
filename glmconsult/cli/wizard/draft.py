"""The request as the answers build it up. It holds only what departs from the guesses of `fit`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from glmconsult.cli.options import Options, parse_fit_arguments
from glmconsult.cli.wizard.clues import Clues
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.data.expressions.tree import backticked
from glmconsult.design.sample import Sample
from glmconsult.errors import ConsultError
from glmconsult.names import matching, numbered
from glmconsult.shells import quoted
from glmconsult.spec import ROLES, Reading, Spec

Result = TypeVar("Result")


def _joined(old: Mapping[str, Any], new: Mapping[str, Any], lists_grow: bool = True) -> dict[str, Any]:
    def both(before: Any, after: Any) -> Any:
        if isinstance(before, Mapping):
            return _joined(before, after, lists_grow=False)
        return tuple(dict.fromkeys((*before, *after))) if lists_grow and isinstance(before, tuple) else after

    return {**old, **{name: both(old.get(name), value) for name, value in new.items()}}


def _about(stop: ConsultError) -> Question:
    ways = [Choice(tuple(w.arguments), w.label, " ".join(map(quoted, w.arguments))) for w in stop.ways_out]
    choices = [*ways, Choice((), "none of these")]
    return Question(stop.problem.rstrip("."), f"{stop.problem} Which is right?", choices, ways[0].value)


@dataclass
class Draft:
    ask: Callable[[Question], Any]
    open: Callable[[Reading], Clues]
    draw: Callable[[Reading, Spec], Sample]
    reading: Reading = field(default_factory=Reading)
    fields: dict[str, Any] = field(default_factory=dict)  # of the Spec
    spent: set[str] = field(default_factory=set)  # columns that went into a new one
    logged: tuple[str, ...] = ()  # predictors
    column: str = ""  # the table's column that the person named as predicted

    @property
    def clues(self) -> Clues:
        return self.open(self.reading)

    @property
    def focus(self) -> str:
        return next(iter(self.fields.get("focus", ())), "")

    def label(self, name: str) -> str:
        return " within ".join(map(self.clues.short.__getitem__, self.clues.parts(name)[::-1])) or name

    def used(self) -> set[str]:
        named = (self.fields.get(name, ()) for name in ("predicted", "focus", "predictors", "group", *ROLES))
        return self.spent.union(*([each] if isinstance(each, str) else each or () for each in named))

    def unused(self) -> list[str]:
        return self.clues.others(self.used())

    def add(self, **fields: Any) -> None:
        self.fields = _joined(self.fields, fields)

    def define(
        self, role: str, name: str, definition: str, columns: Iterable[str], stack: bool = False
    ) -> None:
        """A new column, made of these, takes the role."""
        name = next(each for each in numbered(name, "") if not matching(each, self.clues.table.names))
        made = {"stack": (f"{name}={definition}",)} if stack else {"compute": (f"{name} = {definition}",)}
        self.add(**{role: name}, **made)
        self.spent.update(columns)

    def read_with(self, options: Options) -> None:
        self.reading = Reading(**_joined(vars(self.reading), options.fields(Reading)))

    def spec(self, **more: Any) -> Spec:
        fields = _joined(self.fields, more)
        if self.logged:  # only a formula can say so
            names = (*fields.get("focus", ()), *fields.pop("predictors", ()))
            atoms = {n: f"log({backticked(n)})" if n in self.logged else backticked(n) for n in names}
            products = (
                ":".join(atoms.get(n, backticked(n)) for n in each) for each in fields.pop("interactions", ())
            )
            terms = " + ".join([*atoms.values(), *products])
            fields.setdefault("formula", f"{backticked(fields.pop('predicted'))} ~ {terms}")
        return Spec(**fields)

    def sample(self, **more: Any) -> Sample:
        """The rows and columns as `fit` will take them."""
        return self.settled(lambda: self.draw(self.reading, self.spec(**more)))

    def check(self, **more: Any) -> None:
        """Raises what `fit` would say against these fields, unless it can be put as a question later."""
        try:
            self.draw(self.reading, self.spec(**more))
        except ConsultError as stop:
            if not stop.ways_out:
                raise

    def settled(self, attempt: Callable[[], Result]) -> Result:
        """Each stop that has ways out becomes a question."""
        met = set()
        while True:
            try:
                return attempt()
            except ConsultError as stop:
                if not stop.ways_out or stop.problem in met or not (arguments := self.ask(_about(stop))):
                    raise
                met.add(stop.problem)
            options = parse_fit_arguments(arguments)
            names = self.clues.table.names if self.column else ()
            self.read_with(options)
            self.add(**options.fields(Spec, names))
