"""Every check is named by a test. Those that no other file makes speak do so here."""

import ast
from pathlib import Path

import numpy as np
import pytest
from tables import check, simulated

import glmconsult
from glmconsult import DataError, consult

FRAME = simulated(240)
FRAME["person"], FRAME["clinic"] = FRAME.index // 6, FRAME.index % 8
SHIFTS = np.random.default_rng(1).normal(size=40)


def names_in(tree):
    """A name stands in the call, is bound to `name` or to a constant, or opens a tuple in a list."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id="Check")):
                yield from (each.value for each in node.keywords if each.arg == "name")
            case ast.Assign(targets=[target], value=value):
                pairs = zip(getattr(target, "elts", [target]), getattr(value, "elts", [value]), strict=False)
                yield from (
                    own for bound, own in pairs if (id := ast.unparse(bound)) == "name" or id.isupper()
                )
            case ast.List(elts=rows):
                yield from (row.elts[0] for row in rows if isinstance(row, ast.Tuple))


def test_every_check_is_named_by_a_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].rglob("test_*.py"))
    untested = set()
    for path in Path(glmconsult.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        if any(isinstance(node, ast.Call) and ast.unparse(node.func) == "Check" for node in ast.walk(tree)):
            names = [
                n.value for n in names_in(tree) if isinstance(n, ast.Constant) and isinstance(n.value, str)
            ]
            assert names, f"No check's name was found in {path.name}."
            untested |= {name for name in names if f'"{name}"' not in tests}
    assert untested == set()


def speaking(frame, **options):
    return {each.name: each for each in consult(frame, **options).checks if each.status != "ok"}


def test_few_clusters_matter_only_where_the_errors_ignore_them():
    options = {"formula": "amount ~ x", "cluster": "clinic"}
    found = speaking(FRAME, **options, se="robust")["few clusters"]
    assert (found.finding, found.spec.se) == ("clinic has only 8 clusters.", "auto")
    assert "few clusters" not in speaking(FRAME, **options)
    assert "few clusters" not in speaking(FRAME, formula="amount ~ x", cluster="person", se="robust")


def test_uneven_weights_are_worth_kishs_effective_rows():
    options = {"formula": "amount ~ x", "weights": "weight", "se": "robust"}
    found = speaking(FRAME.assign(weight=[100] * 4 + [1] * 236), **options)["few effective rows"]
    assert found.evidence["effective_rows"] == pytest.approx(636**2 / 40_236)
    assert "240 rows are worth about 10 " in found.finding
    assert "few effective rows" not in speaking(FRAME.assign(weight=FRAME.z), **options)


def test_counts_of_only_0_and_1_are_underdispersed():
    found = speaking(FRAME.assign(y=FRAME.visits.clip(0, 1)), formula="y ~ x", scales={"y": "count"})
    assert "Every count is 0 or 1" in found["underdispersion"].finding


def test_a_second_unit_whose_rows_are_alike_is_named():
    options = {"formula": "y ~ x + (1 | person)", "as_asked": True}
    plain = FRAME.amount + SHIFTS[FRAME.person]
    found = speaking(FRAME.assign(y=plain + 2 * SHIFTS[FRAME.clinic]), **options)["unnamed unit"]
    assert found.finding.startswith("Rows with the same clinic are alike")
    level = plain - plain.groupby(FRAME.clinic).transform("mean")
    assert "unnamed unit" not in speaking(FRAME.assign(y=level), **options)


def test_a_slope_within_groups_is_told_from_that_between_them():
    options = {"formula": "y ~ dose + (1 | person)", "as_asked": True}
    frame = FRAME.assign(dose=FRAME.x + SHIFTS[FRAME.person])
    found = speaking(frame.assign(y=FRAME.amount - 3 * SHIFTS[FRAME.person]), **options)
    assert "dose within each person is not that between" in found["within and between groups"].finding
    alike = frame.assign(y=FRAME.amount + 0.6 * SHIFTS[FRAME.person] + SHIFTS[::-1][FRAME.person])
    assert "within and between groups" not in speaking(alike, **options)


def test_too_few_groups_for_robust_errors_are_told():
    found = speaking(FRAME, formula="amount ~ x + (1 | g)", se="robust")["robust errors"]
    assert found.finding == "--se robust could not be followed: g has 3 groups."


def test_few_groups_matter_only_where_their_spread_is_taken_as_known():
    formula = "event ~ x + (1 | g)"
    assert speaking(FRAME, formula=formula, se="model")["few groups"].finding == "g has only 3 groups."
    assert "few groups" not in speaking(FRAME, formula=formula)
    assert "few groups" not in speaking(FRAME, formula="event ~ x + (1 | person)", se="model")


def test_laplace_is_rough_for_a_few_events_in_groups_that_differ_widely():
    options, name = (
        {"formula": "y ~ x + (1 | person) + (1 | clinic)", "se": "model"},
        "Laplace's approximation",
    )
    pairs = FRAME.assign(person=FRAME.index // 2, y=FRAME.amount + 3 * np.repeat(FRAME.x[:120].values, 2) > 0)
    assert speaking(pairs, **options)[name].status == "warning"
    assert name not in speaking(FRAME.assign(y=FRAME.event), **options)


def test_a_fit_is_reported_only_once_it_has_converged(monkeypatch):
    options = {"formula": "wild ~ x", "pdf": "student-t"}
    assert check(consult(FRAME, **options), "convergence").status == "ok"
    monkeypatch.setattr("glmconsult.fitting.newton.MAX_STEPS", 1)
    with pytest.raises(DataError, match="did not converge"):
        consult(FRAME, **options)


@pytest.mark.parametrize(
    ("spoil", "divergences", "expected"),
    [
        (lambda draws: draws, 0, set()),
        (lambda draws: draws, 3, {"divergences"}),
        (lambda draws: draws * np.array([1, 1, 1, 3])[:, None, None], 0, {"R-hat"}),
        (lambda draws: draws[:, :50].repeat(20, axis=1), 0, {"R-hat", "effective sample size"}),
    ],
)
def test_bad_chains_are_told(spoil, divergences, expected):
    arviz = pytest.importorskip("arviz")
    from glmconsult.fitting.bayes.sampler import _diagnostics

    chains = spoil(np.random.default_rng(0).normal(size=(4, 1000, 2)))
    assert {each.name for each in _diagnostics(arviz, chains, divergences) if each.status != "ok"} == expected
