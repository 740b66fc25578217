"""Whether a column marks matched sets: every one of its values has exactly one case."""

from dataclasses import replace

import numpy as np

from glmconsult.combinations import refusal
from glmconsult.data.guessing.units import unit_candidates
from glmconsult.design.formula_text import formula_text
from glmconsult.design.sample import Sample, sample_of
from glmconsult.spec import Scale

FEWEST_SETS = 12  # pairs of unrelated rows would all be discordant once in 4,000 studies


def as_matched(sample: Sample) -> Sample:
    """The sample with its sets named, if it has any. A random intercept would get their odds ratios wrong."""
    spec, formula = sample.spec, sample.formula
    if sample.outcome.scale is not Scale.DICHOTOMOUS or spec.matched or spec.link not in (None, "logit"):
        return sample
    plain = replace(spec, group=(), cluster=None)
    if (
        refusal(plain, "--matched")
        or formula.groups[1:]
        or any(g.slopes or g.columns[1:] for g in formula.groups)
    ):
        return sample
    named = [group.name for group in formula.groups] or [*filter(None, [spec.cluster])]
    for name in named or unit_candidates(sample.table, sample.asked):
        if _has_one_case_a_set(sample, name):
            formula = replace(formula, groups=())
            text = spec.formula and formula_text(formula, sample.table)
            spec = replace(plain, matched=name, case_control=True, formula=text)
            found = sample_of(sample.table, spec, formula, [])
            note = (
                f"Each {name} holds exactly one case, so these are taken as matched sets (--matched; "
                "--as-asked turns that off)."
            )
            return replace(found, notes=[*found.notes, note])
    return sample


def _has_one_case_a_set(sample: Sample, name: str) -> bool:
    rows = sample.rows
    sets = sample.table.column(name).written.codes[rows.position]
    sizes = np.bincount(sets)
    sizes, cases = sizes[sizes > 0], np.bincount(sets, rows.y)[sizes > 0]
    # Follow-up that ends at an event also has one event a person, but in runs of every length.
    is_planned = np.bincount(sizes)[2:].max(initial=0) > 0.6 * len(sizes)
    return len(sizes) >= FEWEST_SETS and cases.max() == 1 and cases.mean() > 0.85 and bool(is_planned)
