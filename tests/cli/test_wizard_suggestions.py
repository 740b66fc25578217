"""What Enter alone leads to, on small tables of known design."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from glmconsult.cli.options import Options
from glmconsult.cli.wizard.session import Session
from glmconsult.command import fit_command


@pytest.fixture
def consultation(cli):
    """Gives the options that the answers amount to, and the topics asked. `changes` go by the last screen."""

    def answer(frame, predicted, focus="", answers=(), changes=()):
        frame.to_csv("d.csv", index=False)
        given = {
            "Predicted column": predicted,
            "The question is about": focus,
            **dict(answers),
            **dict(changes),
        }
        asked, waiting = [], [(topic,) for topic in changes]

        def ask(question, again=False):
            assert not again, question.text
            if not question.topic:
                return waiting.pop(0) if waiting else question.default
            asked.append(question.topic)
            found = given.get(question.topic, question.default)
            assert found is not None, f"Enter has no answer to: {question.text}"
            return found

        session = Session("d.csv", Options({}), ask)
        assert session.run() == 0
        assert set(changes) <= set(asked)
        return fit_command("", session.draft.spec(), session.draft.reading).partition("'' ")[2], asked

    return answer


def table(rows=None, seed=1, **columns):
    """With no number of rows, the lists among the columns are crossed. A function draws a column."""
    draw = np.random.default_rng(seed)
    crossed = {name: values for name, values in columns.items() if isinstance(values, list | range)}
    frame = (
        pd.DataFrame(product(*crossed.values()), columns=list(crossed))
        if crossed
        else pd.DataFrame(index=range(rows))
    )
    for name, values in columns.items():
        if callable(values):
            frame[name] = values(draw, frame)
    return frame.drop(columns="copy", errors="ignore")


def amount(draw, frame):
    return draw.normal(50, 10, len(frame)).round(2)


def either(*labels):
    return lambda draw, frame: draw.choice(labels, len(frame))


def test_a_plain_analysis_takes_five_questions(consultation):
    frame = table(200, arm=either("drug", "placebo"), age=amount, smoker=either("no", "yes"), y=amount)
    options, asked = consultation(frame, "y", "arm")
    assert options == "-y y -x age -x smoker --focus arm"
    assert asked == ["Predicted column", "The question is about", "Adjusted for", "Next"]  # and the guesses


def test_no_row_number_time_stamp_or_copy_is_suggested(consultation):
    frame = table(
        120,
        participant=lambda _, f: f.index + 101,
        saved=lambda draw, f: (
            pd.Timestamp("2024-01-01") + pd.to_timedelta(draw.integers(10**7, size=len(f)), "s")
        ),
        rain=amount,
        sun=amount,
        height=amount,
        logged=lambda _, f: np.log(f.height),
        tall=lambda _, f: np.where(f.height > 55, "yes", "no"),
        band=lambda _, f: pd.cut(f.rain, 3, labels=["dry", "damp", "wet"]),
    )
    assert consultation(frame, "height", "rain")[0] == "-y height -x sun --focus rain"


@pytest.mark.parametrize("focus", ["diet", ""])
def test_a_balanced_factorial_is_a_two_way_anova(consultation, focus):
    frame = table(diet=["a", "b"], dose=[0.5, 1, 2], copy=range(6), mass=amount, length=amount)
    options, _ = consultation(frame, "length", focus)
    assert "--interaction diet:dose" in options
    assert "--scale dose=ordinal" in options
    assert "mass" not in options


def test_an_unreplicated_factorial_has_no_interaction(consultation):
    options, _ = consultation(table(soil=list("abcd"), seed_type=list("wxyz"), y=amount), "y", "soil")
    assert options == "-y y -x seed_type --focus soil"


@pytest.mark.parametrize(("unit", "labels"), [("ppt", range(1, 13)), ("Nest", [f"N{n}" for n in range(27)])])
def test_a_unit_that_repeats_is_a_group_and_no_predictor(consultation, unit, labels):
    frame = table(**{unit: labels}, cue=["valid", "invalid"], copy=range(3), rt=amount)
    assert consultation(frame, "rt", "cue")[0] == f"-y rt --focus cue --group {unit}"


def test_crossed_people_and_items_are_both_groups(consultation):
    frame = table(subject=range(1, 11), item=range(1, 9), load=amount, rt=amount)
    options, _ = consultation(frame, "rt", "load", changes={"Slopes": ("load:subject",)})
    assert options == "-y rt --focus load --group subject --group item --slope load:subject"


def test_pupils_numbered_afresh_in_each_school_are_no_group(consultation):
    frame = table(school=range(1, 13), student=range(1, 31), hours=amount, y=amount).query(
        "student < 2 * school + 6"
    )
    assert consultation(frame, "y", "hours")[0] == "-y y --focus hours --group school"


def test_an_arm_has_its_own_course_over_time(consultation):
    frame = table(
        patient=range(20),
        week=[0, 2, 6],
        arm=lambda _, f: np.where(f.patient % 2, "drug", "placebo"),
        y=amount,
    )
    assert (
        consultation(frame, "y", "arm")[0]
        == "-y y -x week --interaction arm:week --focus arm --group patient"
    )


@pytest.mark.parametrize(
    ("size", "in_proportion", "expected"),
    [("days", True, "--exposure days"), ("days", False, ""), ("arrival_time", True, "")],
)
def test_an_exposure_needs_its_name_and_counts_in_proportion(consultation, size, in_proportion, expected):
    frame = table(
        150,
        **{size: lambda draw, f: draw.uniform(1, 20, len(f)).round(1)},
        ward=either("a", "b"),
        falls=lambda draw, f: draw.poisson(f[size] / 4 if in_proportion else 2, len(f)),
    )
    assert consultation(frame, "falls", "ward")[0].partition("--focus ward")[2].strip() == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [("tested", "--trials tested"), ("alive", "--trials total --compute 'total = dead + alive'")],
)
def test_successes_find_their_trials(consultation, other, expected):
    frame = table(
        20, dose=amount, dead=lambda draw, f: draw.integers(9, size=20), **{other: lambda _, f: f.index + 9}
    )
    assert consultation(frame, "dead", "dose")[0] == f"-y dead --focus dose {expected}"


def test_a_survey_keeps_its_design(consultation):
    frame = table(stratum=range(1, 7), psu=[1, 2], copy=range(8), weight=amount, age=amount, y=amount)
    assert (
        consultation(frame, "y", "age")[0]
        == "-y y --focus age --weights weight --strata stratum --cluster psu"
    )


@pytest.mark.parametrize(("codes", "reference"), [([1, 0, 0], ""), ([1, 2, 2], " --reference ill=2")])
def test_sets_with_one_case_each_are_matched(consultation, codes, reference):
    frame = table(set=range(30), ill=codes, age=lambda _, f: 40 + f.set % 7, dose=amount)
    assert consultation(frame, "ill", "dose")[0] == f"-y ill --focus dose --matched set{reference}"


def test_cases_and_controls_give_odds_alone(consultation):
    assert consultation(table(80, case=either(0, 1), dose=amount), "case", "dose")[0].endswith(
        "--case-control"
    )


VISITS = table(40, arm=either("drug", "placebo"), pain_pre=amount, pain_w4=amount, pain_w8=amount)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("", "-y pain_w8 -x pain_pre --focus arm"),
        ("change", "-y change --focus arm --compute 'change = pain_w8 - pain_pre'"),
        (
            "stack",
            "-y pain -x occasion -x pain_pre --interaction arm:occasion --focus arm "
            "--stack pain=pain_w4,pain_w8",
        ),
    ],
)
def test_visits_side_by_side(consultation, form, expected):
    assert consultation(VISITS, "pain_w8", "arm", {"What is explained": form} if form else {})[0] == expected


def test_dropouts_count_through_their_earlier_visits(consultation):
    frame = VISITS.assign(pain_w8=VISITS.pain_w8.where(VISITS.index % 3 > 0))
    assert consultation(frame, "pain_w8", "arm")[0].endswith("--stack pain=pain_w4,pain_w8")


def test_two_visits_alone_are_paired(consultation):
    frame = table(20, before=amount, after=amount)
    assert consultation(frame, "after")[0] == "-y change --compute 'change = after - before'"


def test_a_new_column_takes_a_name_that_is_free(consultation):
    frame = table(20, before=amount, after=amount, Change=lambda *_: "yes")
    assert consultation(frame, "after")[0] == "-y change2 --compute 'change2 = after - before'"


def test_items_are_averaged_with_the_reversed_one_turned(consultation):
    def item(sign):
        return lambda draw, f: np.clip(
            np.rint(3 + sign * (f.age - 50) / 10 + draw.normal(0, 0.5, len(f))), 1, 5
        )

    frame = table(100, age=amount, q1=item(1), q2=item(-1), q3=item(1))
    options, _ = consultation(frame, "q1", "age", {"What is explained": "average"})
    assert options == "-y average --focus age --compute 'average = mean(q1, 6 - q2, q3)'"


@pytest.mark.parametrize(
    ("topic", "answer", "expected"),
    [
        ("Curves", ("age",), "--curve age"),
        ("Zeros", "hurdle", "--zeros hurdle"),
        ("Missing values", 20, "--impute 20"),
        ("If a check fails", True, "--as-asked"),
        ("Other options", "--step age=5", "--step age=5"),
    ],
)
def test_the_last_screen_reaches_the_other_options(consultation, topic, answer, expected):
    frame = table(120, age=amount, visits=lambda draw, f: draw.poisson(1.5, len(f)))
    frame.loc[:5, "age"] = np.nan
    assert (
        consultation(frame, "visits", "age", changes={topic: answer})[0]
        == f"-y visits --focus age {expected}"
    )


def test_a_stop_of_fit_is_a_question(consultation, cli):
    frame = table(
        120, age=amount, nights=lambda draw, f: np.where(f.index % 9, draw.integers(1, 15, len(f)), 999)
    )
    options, asked = consultation(frame, "nights", "age")
    stopped = cli("fit d.csv -y nights -x age")
    assert stopped.status == 1
    assert any(topic in stopped.said for topic in asked[2:])
    assert options == "-y nights --focus age --missing nights=999"


def noisy(signal):
    return lambda draw, f: (signal(f) + draw.normal(0, 5, len(f))).round(2)


@pytest.mark.parametrize("effect", [0, 1, 10])
def test_nothing_measured_in_a_trial_is_held_equal_unless_it_came_first(consultation, effect):
    frame = table(
        200,
        arm=either("drug", "placebo"),
        age=amount,
        baseline_crp=amount,
        ldl=noisy(lambda f: 50 - effect * (f.arm == "drug")),
        y=noisy(lambda f: f.ldl),
    )
    assert consultation(frame, "y", "arm")[0] == "-y y -x age -x baseline_crp --focus arm"


@pytest.mark.parametrize(
    ("focus", "between", "direct", "is_ticked"),
    [
        ("exercise", "q7x", 0, True),  # as likely a confounder as a step
        ("exercise", "waist", -2, True),  # it hides the relation
        ("exercise", "waist", -0.6, True),  # it reverses it
        ("exercise", "age", 0.5, True),
        ("exercise", "income", 0.5, True),
        ("education", "income", 0.5, False),
        ("age", "waist", 0.5, False),
        ("exercise", "income_after", 0.5, False),
    ],
)
def test_a_column_that_may_carry_the_relation_is_held_equal_unless_it_seems_later(
    consultation, focus, between, direct, is_ticked
):
    frame = table(
        300, 2, x=amount, m=noisy(lambda f: f.x), rain=amount, y=noisy(lambda f: f.m + direct * f.x)
    )
    options, _ = consultation(frame.rename(columns={"x": focus, "m": between}), "y", focus)
    assert options == f"-y y {f'-x {between} ' * is_ticked}-x rain --focus {focus}"


def test_what_follows_a_late_outcome_is_another_outcome(consultation):
    frame = table(200, sun=amount, rain=amount, y=noisy(lambda f: f.sun), mass=noisy(lambda f: f.y / 2))
    assert consultation(frame, "y", "sun")[0] == "-y y -x rain --focus sun"


def test_of_many_columns_the_confounder_is_found(consultation):
    noise = dict.fromkeys((f"{letter}qz" for letter in "abcdefghjklmop"), amount)
    frame = table(300, **noise, zq=amount, sun=noisy(lambda f: f.zq), y=noisy(lambda f: f.zq / 2))
    assert consultation(frame, "y", "sun")[0] == "-y y -x zq --focus sun"


@pytest.mark.parametrize("total", [lambda f: f.oral + 2 * f.written, lambda f: f.oral * f.written])
def test_the_parts_of_the_outcome_are_not_held_equal(consultation, total):
    frame = table(80, sun=amount, rain=amount, oral=amount, written=amount, y=lambda _, f: total(f).round(1))
    assert consultation(frame, "y", "sun")[0] == "-y y -x rain --focus sun"


def per(*names):
    """One amount for each combination of these columns."""
    return lambda draw, f: draw.normal(50, 10, len(f)).round(1)[f.groupby(list(names)).ngroup()]


def test_a_subjects_sex_is_no_copy_of_its_age(consultation):
    frame = table(subject=range(20), cue=["a", "b"], copy=range(2), age=per("subject"), y=amount).assign(
        sex=lambda f: np.where(f.subject % 3, "f", "m")
    )
    assert consultation(frame, "y", "cue")[0].startswith("-y y -x age -x sex ")


def own_level(draw, frame):
    return per("id")(draw, frame) + amount(draw, frame) / 5


ARMS = {"diet": list("abc"), "id": range(1, 13)}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"y": own_level, "age": per("diet", "id")}, "-x age --focus diet"),
        ({"y": amount, "age": per("id")}, "-x age --focus diet --group id"),
        ({"y": amount}, "--focus diet"),
        ({"y": own_level}, "--focus diet --group id"),
    ],
)
def test_an_id_in_every_arm_is_one_subject_only_if_its_rows_agree(consultation, columns, expected):
    assert consultation(table(**ARMS, **columns), "y", "diet")[0] == f"-y y {expected}"


def test_an_id_that_ranks_each_arm_by_size_is_no_subject(consultation):
    frame = table(**ARMS, thorax=lambda draw, f: np.sort(draw.integers(60, 75, (3, 12))).ravel() / 100)
    assert (
        consultation(frame.assign(y=frame.thorax * 90 + frame.index % 3), "y", "diet")[0]
        == "-y y --focus diet"
    )


def test_rats_numbered_within_diets_are_followed_over_time(consultation):
    frame = table(diet=list("abc"), rat=range(1, 7), week=range(5), y=noisy(lambda f: f.week))
    frame["y"] += 10 * ((frame.rat + 2 * frame.diet.map("abc".index)) % 6)
    expected = "-y y -x week --interaction diet:week --focus diet --group diet:rat"
    assert consultation(frame, "y", "diet")[0] == expected


def test_a_crossover_has_no_interaction_with_its_period(consultation):
    frame = table(subject=range(12), period=[1, 2], drug=lambda _, f: (f.subject + f.period) % 2, y=amount)
    assert consultation(frame, "y", "drug")[0] == "-y y -x period --focus drug --group subject"


def test_the_combinations_of_two_factors_are_no_group(consultation):
    frame = table(
        soil=list("abc"), depth=list("wxyz"), copy=range(4), gp=lambda _, f: f.index // 4 + 1, y=amount
    )
    assert "--group" not in consultation(frame, "y", "soil")[0]


@pytest.mark.parametrize(
    ("doses", "expected"),
    [
        ([1, 2, 4, 8, 16], "--formula 'y ~ log(dose)' --focus dose"),
        ([0, 1, 2, 4, 8, 16], "-y y --focus dose --scale dose=ordinal"),
        ([5, 10, 15, 20, 25, 30, 35, 40], "-y y --focus dose"),
    ],
)
def test_a_series_of_doses_keeps_its_spacing(consultation, doses, expected):
    frame = table(dose=[dose / 4 for dose in doses], copy=range(3), y=amount)
    assert consultation(frame, "y", "dose")[0] == expected


def test_a_dose_can_be_taken_per_unit_after_all(consultation):
    frame = table(dose=[0.5, 1, 2, 4, 8], copy=range(3), y=amount)
    assert consultation(frame, "y", "dose", changes={"Per doubling": ()})[0] == "-y y --focus dose"


@pytest.mark.parametrize(("ours", "rest"), [("damaged", "undamaged"), ("alive", "dead"), ("n_yes", "n_no")])
def test_opposite_counts_make_the_trials(consultation, ours, rest):
    frame = table(20, sun=amount, **dict.fromkeys((ours, rest), lambda draw, f: draw.poisson(6, len(f))))
    assert f"--trials total --compute 'total = {ours} + {rest}'" in consultation(frame, ours, "sun")[0]


def test_an_event_in_a_cohort_is_a_rate_over_its_follow_up(consultation):
    frame = table(120, arm=either("a", "b"), time=amount, status=either(0, 1))
    assert (
        consultation(frame, "status", "arm")[0]
        == "-y status --focus arm --exposure time --scale status=count"
    )


def test_counts_of_cases_are_known_by_the_tables_shape(consultation):
    frame = table(soil=list("abc"), fate=["kept", "sold"], f=lambda draw, f: draw.poisson(30, len(f)))
    assert consultation(frame, "fate", "soil")[0] == "-y fate --focus soil --frequency f"


@pytest.mark.parametrize(("weight", "is_sampling"), [(amount, False), (either(0.412, 0.873, 6.354), True)])
def test_a_plain_weight_is_a_surveys_only_if_spread_like_one(consultation, weight, is_sampling):
    options, _ = consultation(table(300, weight=weight, sun=amount, y=amount), "y", "sun")
    assert ("--weights weight" in options) == is_sampling


def test_two_like_amounts_alone_are_paired_whatever_their_names(consultation):
    frame = table(30, air=amount, helium=amount)
    assert consultation(frame, "helium")[0] == "-y change --compute 'change = helium - air'"


def test_an_ingredient_of_the_treatment_is_not_held_equal(consultation):
    frame = table(200, tone=either(0, 1), race=either(0, 1), treat=lambda _, f: f.tone * f.race, y=amount)
    assert consultation(frame, "y", "treat")[0] == "-y y --focus treat"


def test_a_rate_in_the_table_shows_the_exposure(consultation):
    frame = table(
        80,
        depth=amount,
        netarea=lambda _, f: (f.depth**2).round(),
        catch=lambda draw, f: draw.poisson(f.netarea * np.exp(2 - f.depth / 10)),
        density=lambda _, f: (1000 * f.catch / f.netarea).round(1),
    )
    assert consultation(frame, "catch", "depth")[0].startswith("-y catch --focus depth --exposure netarea")


def test_the_stacked_visits_take_a_name_that_is_free(consultation):
    frame = VISITS.assign(occasion="a", occasion_="b")
    assert "-x occasion__ " in consultation(frame, "pain_w8", "arm", {"What is explained": "stack"})[0]


def test_what_decided_the_treatment_is_held_equal(consultation):
    frame = table(
        400,
        load=amount,
        treatment=lambda draw, f: np.where(f.load + draw.normal(0, 5, len(f)) > 50, "new", "old"),
        y=noisy(lambda f: f.load - 6 * (f.treatment == "new")),
    )
    assert consultation(frame, "y", "treatment")[0] == "-y y -x load --focus treatment"


def test_adjustments_together_cost_a_tenth_of_the_rows_at_most(consultation):
    frame = table(400, **dict.fromkeys(("salt", "iron", "zinc", "fibre", "y"), amount))
    for place, name in enumerate(("salt", "iron", "zinc")):
        frame.loc[frame.index % 13 == place, name] = np.nan
    assert consultation(frame, "y", "fibre")[0].count("-x ") == 1
