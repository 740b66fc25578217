"""The page that opens a batch's folder."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from statsmodels.stats.multitest import multipletests

from glmconsult.cli.batch.jobs import ESTIMATES
from glmconsult.cli.batch.plan import Plan
from glmconsult.cli.batch.result import Result
from glmconsult.numerals import p_number, parts, when
from glmconsult.render.html.pages import page


def _rows(family: Sequence[Result], tested: Sequence[float]) -> Iterator[dict[str, Any]]:
    adjusted = (multipletests(tested, method=method)[1] if tested else () for method in ("holm", "fdr_bh"))
    p_values = zip(tested, *adjusted, strict=True)
    for result in family:
        if not result.effects:
            yield {"outcome": result, "effect": None}
        for effect in result.effects:
            value, low, high = parts(effect.estimate)
            numbers = [
                value + when(effect.estimate.form == "points", " points"),
                f"[{low}, {high}]" if effect.estimate.low is not None else "",
            ]
            numbers += [""] * 3 if effect.p is None else map(p_number, next(p_values))
            yield {"outcome": result, "effect": effect, "numbers": numbers}


def _table(name: str | None, family: Sequence[Result]) -> dict[str, Any]:
    """A row for each effect on each outcome. Their p values are adjusted together."""
    tested = [effect.p for result in family for effect in result.effects if effect.p is not None]
    return {
        "name": name or "The outcomes side by side",
        "rows": list(_rows(family, tested)),
        "tests": len(tested),
        "interval": f"{100 * family[0].job.options.spec(()).confidence:g}% interval",
        "several_files": len({result.job.source for result in family}) > 1,
    }


def index_page(plan: Plan, done: Sequence[Result], summary: str) -> bytes:
    by_place = {place: list(family) for place, family in groupby(done, key=lambda each: each.job.family)}
    families = [
        _table(plan.analyses[place].name, family)
        for place, family in by_place.items()
        if place is not None and any(result.effects for result in family)
    ]
    title = f"Analyses of {plan.path.name}"
    values = {"summary": summary, "families": families, "outcomes": done, "estimates": ESTIMATES}
    return page("index.html", title=title, **values).encode(errors="backslashreplace")
