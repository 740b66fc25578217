import re

import numpy as np
import pytest
from tables import OUTCOMES, simulated

from glmconsult import consult

FRAME = simulated().assign(h=np.resize(["u", "u", "v", "v", "v"], 300))
QUESTIONS = [
    {"predictors": ["x", "g", "h"]},
    {"predictors": ["z"], "focus": ["h", "g", "x"]},
    {"interactions": [("h", "g"), ("h", "x")], "focus": ["h"]},
    {},
]


@pytest.mark.parametrize("name", OUTCOMES)
def test_every_cell_has_whole_sentences_that_claim_no_cause(name):
    for question in QUESTIONS:
        text = consult(FRAME, **OUTCOMES[name], **question).results
        assert not re.search(
            r"\b(causes?|raise[sd]|impact|no effect|main effect|nan|None|significant)\b", text
        )
        assert not re.search(r"\.\.|  | [,;]|,[,.]|\(\)|–|p [=<] 0\.|\. [a-z]", text)
        assert "95% CI [" in text
        assert ("odds" in text) <= (name in ("logit", "binomial", "beta", "softmax", "ordered logit"))


def test_an_anova_reads_as_a_journal_prints_it(fitted):
    text = fitted("y ~ arm * dose").results
    assert "differed by arm, F(1, 39) = 37.08, p < .001, partial η² = .49, 95% CI [.26, .65]." in text
    assert (
        "It was unclear whether the relation of y with arm depended on dose, F(2, 39) = 1.35, p = .271"
        in text
    )


def test_a_trial_gives_counts_both_estimates_and_risks(fitted):
    text = fitted("event ~ arm + age", focus="arm").results
    assert "64% (14 of 22) for drug and 26% (6 of 23) for control" in text
    assert (
        "Adjusted for age, the odds of event = 1 were higher for arm = drug than for control, OR = 5.06"
        in text
    )
    assert "Without adjustment, OR = 4.96, 95% CI [1.39, 17.7], p = .014." in text
    assert "The risk difference was 38 percentage points" in text


def test_an_interval_that_spans_no_difference_gets_no_direction(fitted):
    text = fitted("y ~ age").results
    assert "It was unclear whether the mean of y was higher or lower" in text
    assert "t(43) = 1.52, p = .136, r = .23, 95% CI [-.07, .49]" in text


@pytest.mark.parametrize("formula", ["event ~ arm", "event ~ arm + dose + age", "event ~ arm * dose"])
def test_cases_and_controls_have_no_probabilities(fitted, formula):
    text = fitted(formula, focus="arm", case_control=True).results
    assert "14 cases and 8 controls for drug" in text
    assert not re.search(r"probabilit|risk|share|points", text)


def test_a_posterior_has_no_p(fitted):
    text = fitted("y ~ arm + age", focus="arm", method="bayes").results
    assert "95% CrI" in text
    assert not re.search(r"\bp [=<]| CI ", text)


def test_a_result_that_one_row_decides_says_so(trial):
    trial["y"] = trial.age + trial.y / 3
    trial.loc[3, ["age", "y"]] = 150, -20
    text = consult(trial[["y", "age"]], formula="y ~ age").results
    assert re.search(r"rested on 1 row \(row \d\)\. Without it, the mean of y was higher", text)


def test_a_focus_with_no_estimate_is_named_in_the_results():
    frame = simulated(100).assign(copy=lambda each: 2 * each.x)
    text = consult(frame, formula="amount ~ x + copy", focus="copy").results
    assert "These rows gave no estimate for copy" in text
