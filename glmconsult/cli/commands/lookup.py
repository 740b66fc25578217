"""`glmconsult lookup`"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from glmconsult.cli.cell_table import LEAST_WIDTH, marked_table, named_table
from glmconsult.cli.options import Options, takes
from glmconsult.cli.terminal import definitions, prose, screen_of, show
from glmconsult.errors import UsageError
from glmconsult.models.cells import CELLS, STRUCTURES, Cell, cells_of, look_up, structure_of
from glmconsult.narrate.vocabulary import VOCABULARIES
from glmconsult.numerals import listed
from glmconsult.render.text.screen import GAP, Screen
from glmconsult.spec import MODEL, QUESTION, Option, Scale, scale_named


def flags_of(cell: Cell) -> str:
    """What it takes to move from the scale's usual cell to this one."""
    usual = look_up(cell.scale, trials=cell.needs_trials)
    flags = ["--trials COL"] if cell.needs_trials else []
    flags += [f"--pdf {cell.pdf}"] if cell.pdf != usual.pdf else []
    if cell.link != look_up(cell.scale, cell.pdf, trials=cell.needs_trials).link:
        flags.append(f"--link {cell.link}")
    return " ".join(flags)


def _variations(page: Screen, cells: Sequence[Cell]) -> Iterator[str]:
    entries = [(flags_of(cell) or "(no option)", f"{cell.name}, for {cell.use}") for cell in cells]
    return definitions(page, entries)


def _whole_table(page: Screen) -> Iterator[str]:
    yield from prose(page, "The predicted column's scale picks the row, and the predictors pick the column.")
    if page.width >= LEAST_WIDTH:
        yield from ["", *named_table(page)]
    yield from ["", *prose(page, "Rows: the pdf and the link", "strong")]
    rows = []
    for cell in map(look_up, Scale):
        rows.append((cell.scale, cell.scale.example, f"{cell.name}: {cell.pdf} pdf, {cell.link} link"))
    yield from definitions(page, rows)
    yield from ["", *prose(page, "Columns: the linear predictor", "strong")]
    yield from definitions(page, [(name.replace("-", " "), form) for name, (_, form) in STRUCTURES.items()])
    yield from ["", *prose(page, "Variations", "strong")]
    others = [(cell.scale, f"{flags_of(cell)}: {cell.name}") for cell in CELLS if flags_of(cell)]
    by_scale = [(scale, *(text for of, text in others if of is scale)) for scale in Scale]
    yield from definitions(page, [entry for entry in by_scale if len(entry) > 1])
    yield from ["", *prose(page, "To have one cell explained:")]
    yield from page.command("glmconsult lookup --predicted count --predictor nominal", page.width)


def _linear_predictor(predictors: Sequence[Scale]) -> str:
    terms = (f"β[x{n}]" if scale.has_levels else f"β{n}·x{n}" for n, scale in enumerate(predictors, 1))
    return " + ".join(["β0", *terms])


def _one_cell(page: Screen, cell: Cell, predictors: Sequence[Scale]) -> Iterator[str]:
    structure = structure_of(predictors)
    name = cell.classical_name(structure)
    yield from [*marked_table(page, cell.scale, structure), ""]
    yield from prose(page, name[0].upper() + name[1:], "strong")
    for equation in cell.equation("y", _linear_predictor(predictors)):
        yield from (GAP + line for line in page.wrap(equation, page.width - len(GAP), "accent"))
    meanings = [
        ("Predicted", f"{cell.scale}: {cell.scale.example}"),
        ("Predictors", STRUCTURES[structure][0]),
        ("Pdf and link", f"{cell.pdf} with {cell.link}, which suits {cell.use}"),
    ]
    words = VOCABULARIES[cell.vocabulary]
    if predictors:
        meanings += [
            (
                "Link scale",
                f"{words.link_unit}: a β compares rows one unit apart, or a level with its reference",
            ),
            ("Response scale", f"the {words.kind} for each β, and the {words.mean_kind} for each level"),
        ]
    yield from ["", *definitions(page, meanings)]
    if others := [other for other in cells_of(cell.scale) if other != cell]:
        yield from ["", *prose(page, "Variations", "strong"), *_variations(page, others)]
    names = [f"x{number}" for number in range(1, len(predictors) + 1)]
    parts = ["glmconsult fit FILE -y y", *(f"-x {name}" for name in names), flags_of(cell)]
    parts += (
        f"--scale {n}={scale}" for n, scale in zip(["y", *names], [cell.scale, *predictors], strict=True)
    )
    yield from ["", *prose(page, "To fit it", "strong")]
    yield from (GAP + line for line in page.command(" ".join(parts), page.width - len(GAP)))


@takes(
    Option(QUESTION, "predicted", "SCALE", "The predicted column's scale.", "y", choices=tuple(Scale)),
    Option(QUESTION, "predictor", "SCALE", "A predictor's scale.", "x", repeats=True, choices=tuple(Scale)),
    Option(MODEL, "trials", "", "The count is successes out of trials."),
    "pdf",
    "link",
)
def lookup(**given: Any) -> None:
    """Show the table of models, or explain one of its cells. It needs no data.

    Examples:
      glmconsult lookup
      glmconsult lookup --predicted ordinal --predictor metric
      glmconsult lookup -y count -x nominal -x nominal
    """
    page, options = screen_of(sys.stdout), Options(given)
    if predicted := options.one("predicted"):
        pdf = options.one("pdf")
        cell = look_up(
            scale_named(predicted), pdf, options.one("link"), options.is_set("trials") or pdf == "binomial"
        )
        show("\n".join(_one_cell(page, cell, list(map(scale_named, given.get("predictor") or ())))))
    elif any(given.values()):
        raise UsageError(
            "A cell needs the predicted column's scale.", f"Add -y with {listed(Scale, last='or')}."
        )
    else:
        show("\n".join(_whole_table(page)))
