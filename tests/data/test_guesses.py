import random
import re
from collections import Counter
from importlib.resources import files

import pytest

from glmconsult.data.guessing.overview import overview
from glmconsult.data.guessing.reference import default_non_event, default_reference
from glmconsult.data.guessing.scale import guess_scale
from glmconsult.data.guessing.units import repeating_units

SKEWED = [0] * 9 + [1] * 6 + [2] * 3 + [3, 5, 9]
RATED = [1, 2, 2, 3, 3, 3, 4, 4, 5] * 3


@pytest.mark.parametrize(
    "order",
    [
        "poor|fair|good|very good|excellent",
        "Low|Medium|High",
        "none|low dose|high dose",
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "very_dissatisfied|somewhat_dissatisfied|neutral|somewhat_satisfied|very_satisfied",
        "Not at all likely|Not very likely|Somewhat likely|Very likely",
        "not at all stressful|slightly stressful|stressful|very stressful",
        "Never|Rarely|Sometimes|Often|Always",
        "None|Some|Marked",
        "mild|moderate|severe",
        "Too Little|About Right|Too Much",
        "Under 18|18-24|25–34|65+",
        "Less than $5,000|$5,000 to $9,999|$10k-20k|$20,000 or more",
        "<1l|1-1.5l|1.5-2l|>2l",
        "(-5,0]|(0,5]|(5,100]",
        "0|1|2|3+",
        "less than 6 months|6-12 months|1-2 years|more than 2 years",
        "1 - Poor|2|3|10 - Excellent",
        "1st|2nd|3rd",
        "Stage I|Stage IIa|Stage IIb|Stage IV",
        "S|M|L|XL",
        "0 – Always me|1|2|3 – Always someone else",
        "Baseline|Post-treatment|6 week follow-up|3 month follow-up",
        "Very Low|Fairly Low|Average|Fairly High",
        "4 or less hours|5 hours|10 or more hours",
        "< HS|HS graduate|Some college|Bachelor's degree|PhD",
        "F|C|B-|B|B+|A",
        "T0|T1|T2",
        "Left 0|1|2|3|Right 4",
        "Not at all|2|3|4|Very much",
        "Po|Fa|TA|Gd|Ex",
        "SD|D|N|A|SA",
        "V.Low|Lo|Med|Hi|vhigh",
        "Never fun|Fairly often|Very often|Always fun",
        "none|mild|mild to moderate|moderately severe|severe|very severe",
        "much worse|slightly worse|stayed the same|a little better|better",
        "very unreliable|unreliable|neither|fairly reliable|reliable",
        "not good at all|not very good|good|very good",
        "Very liberal|Liberal|Moderate|Slightly conservative|Conservative",
        "never|less than monthly|once a month|2-3 times a month|weekly|most days|daily",
        "none|one|two|three or more",
        "N0|N60|N120",
        "1960-64|1965-69|1970-74",
        "Rural|Suburban|Urban",
        "0|<1|1-2|>2",
        "under 50 mg|50-500 mg|over 1 g",
        "neg|+|++|+++",
        "none|30 minutes a day|1 hour a day|over 2 hours a day",
        "under 0.5 per day|0.5-1 per day|2+ per day",
        "<10|<20|<30|30+",
        "1-5|6-10|more",
        "less than an hour|1-2 hours|more than 2 hours",
        "U12|U14|U16",
        "1st quartile|2nd quartile|3rd quartile",
        "I|II|III-IV",
        "control|lowdose|highdose",
        "very poor|poor|average|good|very good",
        "never|almost never|sometimes|fairly often|very often",
        "not at all anxious|a little anxious|very anxious",
        "no relief|slight relief|moderate relief|complete relief",
        "ungrazed|lightly grazed|heavily grazed",
        "inactive|moderately inactive|moderately active|active",
        "illiterate|incomplete primary|primary|lower secondary|upper secondary|university",
        "<HS|HS|>HS",
        "Less than 9th grade|9-11th grade|High school|College",
        "No qualifications|GCSE|A levels|Degree",
        "sehr schlecht|schlecht|mittel|gut|sehr gut",
        "très mauvais|mauvais|moyen|bon|très bon",
        "muy en desacuerdo|en desacuerdo|de acuerdo|muy de acuerdo",
        "mai|raramente|spesso|sempre",
        "péssimo|ruim|regular|bom|ótimo",
        "laag|gemiddeld|hoog",
    ],
)
def test_ordered_words_get_their_real_order(column_of, order):
    column = column_of(sorted(order.split("|")))
    assert column.levels().labels == tuple(order.split("|"))
    assert column.levels().ordered
    assert guess_scale(column).scale == "ordinal"


@pytest.mark.parametrize(
    "labels",
    [
        "A|B|C",
        "red|green|blue",
        "low|high|purple",
        "T1|T2|T3",
        "s00|s01|s02",
        "A+|A-|B+|B-",
        "Mon|Tue|Wed",
        "P7|P12|P40",
        "1|2|2-|3|3-",
        "Democrat|Independent|Republican",
        "Region 1|Region 2|Region 3",
        "sitting|standing|walking",
    ],
)
def test_an_unknown_order_is_not_taken_from_the_alphabet(column_of, labels):
    column = column_of(labels.split("|"))
    assert not column.levels().ordered
    assert guess_scale(column).scale == "nominal"


def test_a_label_that_spoils_an_order_is_named(column_of):
    column = column_of(["Good", "Other", "Poor", "Fair"])
    assert column.levels().labels == ("Poor", "Fair", "Good", "Other")
    assert "Other" in guess_scale(column).reason
    assert "'Godo'" in guess_scale(column_of(["Good", "Godo", "Poor", "Fair"])).reason


@pytest.mark.parametrize(
    ("name", "cells", "scale"),
    [
        ("age", SKEWED, "metric"),
        ("Weight (kg)", RATED, "metric"),
        ("year", [2019, 2020, 2021], "metric"),
        ("test_score", [55, 61, 70, 88], "metric"),
        ("pain_score", RATED, "ordinal"),
        ("y", [2, 4, 6, 5, 7, 1, 4, 7], "metric"),
        ("y", [0, 10, 20, 40] * 5, "metric"),
        ("y", [1, 2, 3] * 400 + [2.5], "metric"),
        ("y", SKEWED, "count"),
        ("n_visits", [12, 30, 7], "count"),
        ("Number of days off", [12, 30, 7], "count"),
        ("trials", [20, 20, 25], "count"),
        ("visits per year", [12, 30, 7], "metric"),
        ("deaths", [0, 1, 1], "dichotomous"),
        ("y", [1, 2, 2], "dichotomous"),
        ("y", ["TRUE", "FALSE", ""], "dichotomous"),
        ("y", RATED, "ordinal"),
        ("y", [step - 1 for step in RATED] * 5, "ordinal"),
        ("x", [*range(1, 11), *range(1, 10)] * 3, "metric"),
        ("y", [*range(11), *[5, 6, 7, 8] * 10], "ordinal"),
        ("Days", SKEWED, "count"),
        ("Days", list(range(10)) * 4, "metric"),
        ("visit", list(range(1, 11)) * 4, "metric"),
        ("y", [0] * 28 + [1] * 14 + [2] * 3, "count"),
        ("warmth", list(range(5)) * 6, "metric"),
        ("age", [1, 2, 2, 3, 3, 3, 4, 4, 5, 6] * 5, "metric"),
        ("years_in_school", RATED, "metric"),
        ("hours of study", RATED, "metric"),
        ("level of pain", RATED, "ordinal"),
        ("famincome", [18, 43, 76, 22], "metric"),
        ("y", ["1e200", "3e200", "9e250"], "metric"),
        ("nkids", RATED, "count"),
        ("Groups", [1, 2, 3] * 8, "nominal"),
        ("final_grade", list("ABCD"), "ordinal"),
        ("stage", ["T1", "T2", "T3"], "ordinal"),
        ("scores", [18, 43, 76, 22], "metric"),
        ("total", [18, 43, 76, 22], "metric"),
        ("ants", [18, 43, 76, 22], "count"),
        ("nfirm", [15, 31, 68, 1372], "count"),
        ("days_absent", SKEWED, "count"),
        ("week", [1] * 9 + [2] * 7 + [3] * 6 + [4] * 4, "metric"),
        ("birth_mo", list(range(1, 13)), "nominal"),
        ("y", [-1] * 9 + [0] * 5 + [1] * 2, "ordinal"),
        ("errors", [-3, 0, 2, 14], "metric"),
        ("signups", [400, 480], "count"),
        ("age_group", [1, 2, 2, 3], "ordinal"),
        ("Block", ["I", "II", "III"], "nominal"),
        ("pain", [0, 3, 10, 7], "ordinal"),
        ("region", RATED, "nominal"),
        ("y", ["007", "012", "101"], "nominal"),
        ("y", ["1 bus", "2 car", "3 train"], "nominal"),
        ("subject", [*range(100, 120), "207a"], "nominal"),
        ("y", ["2024-01-01", "2024-02-01"], "metric"),
        ("stage", ["T1c", "T2a", "T2b"], "ordinal"),
        ("Dukes stage", list("ABCD"), "ordinal"),
        ("income", ["Q1", "Q2", "Q3", "Q4"], "ordinal"),
        ("period", [1, 2, 3] * 8, "ordinal"),
        ("period", list(range(1, 13)) * 2, "metric"),
        ("quarter", [1, 2, 3, 4] * 6, "nominal"),
        ("daysabs", SKEWED, "count"),
        ("avgsal", SKEWED, "metric"),
        ("yrsmarr", SKEWED, "metric"),
        ("tumour size", [3, 12, 18, 20, 22, 25, 31, 47, 120], "metric"),
        ("anxiety", [0, 1, 1, 2, 3, 3, 5, 8, 13, 21, 34], "metric"),
        ("YearSold", [2005, 2006, 2006, 2008, 2015], "metric"),
        ("follicles", [1, 4, 9, 12, 25], "count"),
        ("y", [0] * 2 + [1] * 6 + [2] * 7 + [3] * 19 + [4] * 14 + [5] * 14, "ordinal"),
        ("y", ["2010-11", "2011-12", "2012-13"], "nominal"),
    ],
)
def test_the_guess_fits_the_column_in_any_row_order(column_of, name, cells, scale):
    guess = guess_scale(column_of(cells, name))
    assert guess.scale == scale
    assert guess == guess_scale(column_of(random.Random(1).sample(cells, len(cells)), name))


@pytest.mark.parametrize(
    ("name", "cells", "identifier"),
    [
        ("patient_id", range(500, 520), True),
        ("x", range(1, 31), True),
        ("x", [f"P{number}" for number in range(20)], True),
        ("patient_id", [1, 2, 3, 4] * 5, False),
        ("year", range(1990, 2020), False),
    ],
)
def test_identifiers_are_flagged(column_of, name, cells, identifier):
    assert guess_scale(column_of(cells, name)).identifier is identifier


@pytest.mark.parametrize(
    "labels",
    [
        "Control|Aspirin",
        "placebo|drug|none",
        "None|Compost",
        "non-smoker|current",
        "untreated|active",
        "No|Maybe",
    ],
)
def test_the_reference_is_the_control(labels):
    control, *others = labels.split("|")
    assert default_reference([*others, control]) == control


@pytest.mark.parametrize(
    ("counts", "reference"),
    [
        ({"Agender": 3, "Female": 80, "Male": 60, "Non-binary": 4}, "Female"),
        ({"Female": 40, "Male": 40, "Non-binary": 40}, "Female"),
        ({"Compost": 50, "Manure": 50, "None": 2}, "Compost"),
        ({"Other": 90, "Rented": 30, "Shared": 30}, "Rented"),
        ({"incongruent": 50, "congruent": 50}, "congruent"),
        ({"inactive": 50, "active": 50}, "inactive"),
        ({"BtheB": 50, "TAU": 50}, "TAU"),
        ({"Intervention": 50, "Leaflet": 50}, "Leaflet"),
        ({"Pre-treatment": 15, "Post-treatment": 15, "Follow-up": 15}, "Pre-treatment"),
    ],
)
def test_the_reference_is_neither_rare_nor_an_intervention(counts, reference):
    assert default_reference(list(counts), counts.values()) == reference


def test_siblings_get_one_scale(table_of):
    first, last = [15, 19, 21, 22, 24, 25, 27, 30, 32, 35, 45], [0, 0, 0, 1, 1, 2, 3, 5, 8, 12, 24]
    rows = "".join(f"{a},{b},{b}\n" for a, b in zip(first, last, strict=True))
    table = table_of("dep_pre,dep_6m,y\n" + rows)
    scales = [guess_scale(table.column(name), table).scale for name in table.names]
    assert guess_scale(table.column("dep_pre")).scale != scales[2] == "count"
    assert scales[0] == scales[1]


def _scales(table_of, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    table = table_of("".join(",".join(map(str, row)) + "\n" for row in rows))
    return [guess_scale(table.column(name), table).scale for name in table.names]


def test_columns_on_the_same_few_steps_are_items_though_their_names_differ(table_of):
    answers = [0] * 20 + [1] * 10 + [2] * 5 + [3] * 2
    assert _scales(table_of, jumpy=answers) == ["count"]
    assert _scales(table_of, jumpy=answers, weary=answers, gloomy=answers, edgy=answers) == ["ordinal"] * 4


def test_a_few_ages_are_bands_only_among_adults(table_of):
    ages = [1, 2, 2, 3, 3, 3, 4, 4, 5, 6] * 5
    assert _scales(table_of, age=ages, married=["yes", "no"] * 25)[0] == "ordinal"
    assert _scales(table_of, age=ages, weaned=["yes", "no"] * 25)[0] == "metric"


def test_stages_rise_through_the_alphabet_and_grades_fall(column_of):
    assert column_of(list("BCA"), "stage").levels().labels == tuple("ABC")
    assert column_of(list("BCA"), "grade").levels().labels == tuple("CBA")


def test_a_part_of_a_total_is_a_count(table_of):
    assert _scales(table_of, r=[2, 11, 8, 24, 0], total=[40, 40, 35, 50, 41])[0] == "count"


def test_the_totals_of_a_bioassay_are_counts(table_of):
    dead, total = [1, 6, 13, 18, 28, 52, 53, 61], [59, 60, 62, 56, 63, 59, 62, 61]
    assert _scales(table_of, dead=dead, total=total) == ["count"] * 2


def test_no_word_stands_under_two_headings():
    text = (files("glmconsult.data.guessing") / "vocabulary.txt").read_text(encoding="utf-8")
    words = Counter(re.sub("#.*", "", text).split())
    assert [word for word, uses in words.items() if uses > 1] == []


def test_repeated_test_scores_are_metric(table_of):
    scores = [1, 2, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 9]
    visits = {name: [score + gain for score in scores] for gain, name in enumerate(["pre", "post", "fup"])}
    assert _scales(table_of, **visits) == ["metric"] * 3


def test_numbers_that_never_pass_a_count_beside_them_are_counts(table_of):
    part = [12, 31, 18, 44, 27]
    assert _scales(table_of, r=part, n=[40, 40, 35, 50, 41])[0] == "count"
    assert _scales(table_of, r=part, n=[40, 30, 35, 50, 41])[0] == "metric"
    assert _scales(table_of, verbal=part, total=[40, 40, 35, 50, 41])[0] == "metric"


@pytest.mark.parametrize(
    ("name", "label", "is_unit"), [("Nest", "u{}", True), ("x", "u{}", False), ("class", "grade {}", False)]
)
def test_codes_from_zero_are_units_only_under_the_name_of_one(table_of, name, label, is_unit):
    table = table_of(f"{name},y\n" + "".join(f"{label.format(row % 10)},{row}.5\n" for row in range(40)))
    assert repeating_units(table, ["y"]) == [name] * is_unit


def test_without_a_control_the_reference_is_the_first():
    assert default_reference(["East", "North", "Norway"]) == "East"
    assert default_reference(["Female", "Male", "Not stated"]) == "Female"
    assert default_reference(["-1", "0", "1"]) == "-1"


@pytest.mark.parametrize(
    "pair",
    [
        "no|yes", "FALSE|TRUE", "N|Y", "F|T", "alive|dead", "control|case", "fail|pass", "Rejected|Admitted",
        "unemployed|employed", "not cured|cured", "negative|positive", "benign|malignant", "-|+", "no|Died",
        "2. No|1. Yes", "well|sick", "paid|default", "not|college",
    ],
)  # fmt: skip
def test_the_event_is_what_a_person_expects(pair):
    labels = pair.split("|")
    assert default_non_event(labels) == default_non_event(labels[::-1]) == labels[0]


def test_the_overview_describes_every_column_even_a_faulty_one(table_of):
    rows = "".join(f"{row}.5,{'ab'[row % 2]},,{row or 'oops'}\n" for row in range(1, 9)) + "NA,a,,oops\n"
    x, group, empty, faulty = overview(table_of("x,group,empty,faulty\n" + rows))
    assert (x.scale, x.missing, x.distinct, x.problem) == ("metric", 1, 8, None)
    assert (group.scale, group.examples) == ("dichotomous", ("b", "a"))
    assert empty.problem == "It has no values."
    assert "line 10 holds 'oops'" in faulty.problem
