"""Which coefficients are drawn together with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

from glmconsult.numerals import exact, interval, listed
from glmconsult.render.document.tables import coefficient_name, is_comparison, shown_coefficients
from glmconsult.report import Coefficient, Estimate, Form, Report

ROWS_A_PLOT = 30


@dataclass(frozen=True)
class Forest:
    """Comparisons of one form, which can share an axis."""

    title: str
    form: Form
    x_label: str
    rows: Sequence[tuple[str, Estimate]]

    @property
    def description(self) -> str:
        return f"{self.x_label}: {'; '.join(f'{name} {interval(value)}' for name, value in self.rows)}."


def _label(coefficient: Coefficient) -> str:
    return ", ".join(filter(None, (coefficient_name(coefficient), coefficient.response_scale.per)))


def forests(report: Report) -> list[Forest]:
    drawn = list(filter(is_comparison, shown_coefficients(report)[0]))
    estimation = report.estimation
    title = f"Coefficients with {exact(100 * estimation.confidence)}% {estimation.interval} intervals"
    if len(drawn) < (total := sum(map(is_comparison, report.coefficients))):
        title += f" ({len(drawn):,} of {total:,})"
    plots = []
    for form in dict.fromkeys(coefficient.response_scale.form for coefficient in drawn):
        alike = [coefficient for coefficient in drawn if coefficient.response_scale.form == form]
        for start in range(0, len(alike), ROWS_A_PLOT):
            part = alike[start : start + ROWS_A_PLOT]
            kinds = listed(dict.fromkeys(c.response_scale.kind for c in part), last="or")
            axis = {"ratio": " (log axis)", "points": " (percentage points)"}.get(form, "")
            plots.append(Forest(title, form, kinds + axis, [(_label(c), c.response_scale) for c in part]))
    return plots
