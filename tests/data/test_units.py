import numpy as np
import pandas as pd
import pytest

from glmconsult.data.guessing.siblings import siblings_of
from glmconsult.data.guessing.times import is_time, time_columns
from glmconsult.data.guessing.units import repeating_units
from glmconsult.data.read import frame_table

RANDOM = np.random.default_rng(0)
UNEVEN = RANDOM.integers(1, 21, 120)
EVEN = np.repeat(np.arange(1, 21), 6)


def units(**columns):
    frame = pd.DataFrame({"y": np.linspace(0, 1, 120), "arm": np.resize(["a", "b"], 120), **columns})
    found = repeating_units(frame_table(frame), ["y", "arm"])
    assert found == repeating_units(frame_table(frame.sample(frac=1, random_state=1)), ["y", "arm"])
    return found


@pytest.mark.parametrize(
    "name",
    ["ppt", "Nest", "Mouse", "ClassID", "subject_id", "item", "site", "school", "id", "hhid", "Patient No."],
)
def test_a_unit_is_known_by_its_name(name):
    assert units(**{name: UNEVEN}) == [name]


@pytest.mark.parametrize(
    "name", ["sex", "region", "year", "visit", "age", "treatment_id", "n_patients", "score"]
)
def test_other_names_are_not_units_however_they_repeat(name):
    assert units(**{name: EVEN}) == []


def test_a_units_name_needs_a_units_values():
    schooling = np.repeat([8, 9, 10, 11, 12, 13, 14, 16, 18], [2, 4, 8, 12, 50, 20, 14, 8, 2])
    assert units(id=np.arange(120), site=np.resize([1, 2], 120), school=schooling, plot=UNEVEN / 7) == []


def test_an_unnamed_unit_is_known_by_its_structure():
    assert units(k=EVEN + 100, w=RANDOM.binomial(60, 0.5, 120)) == ["k"]
    assert units(w=UNEVEN) == ["w"]
    assert units(w=UNEVEN * 7) == []
    assert units(w=UNEVEN * 7, arm=UNEVEN % 2) == ["w"]
    assert units(w=[f"Q{number}x" for number in UNEVEN]) == ["w"]


def test_people_come_before_places_and_names_before_structure():
    assert units(k=EVEN, site=EVEN // 4, subject=EVEN) == ["subject", "site", "k"]


def test_only_named_units_of_a_large_file_are_read(table_of, monkeypatch):
    table = table_of("y,k,subject\n" + "".join(f"{row}.5,{row // 4},{row // 4}\n" for row in range(200_000)))
    loaded, load = [], table.load
    monkeypatch.setattr(table, "load", lambda names: (loaded.extend(names := list(names)), load(names)))
    assert repeating_units(table, ["y"]) == ["subject"]
    assert "k" not in loaded


def test_times():
    times = ["year", "Month", "t", "time_ms", "fiscal quarter", "Days", "week_no"]
    others = ["reaction_time", "sick days", "birth_year", "visits per year", "age_years", "x"]
    table = frame_table(pd.DataFrame({name: [1, 2] for name in times + others}).assign(seen="2024-01-31"))
    assert time_columns(table) == [*times, "seen"]
    assert is_time(table, "seen")


@pytest.mark.parametrize(
    "group",
    [
        ["q1", "q2", "Q10"],
        ["bdi.pre", "bdi.2m", "bdi.8m"],
        ["Prewt", "Postwt"],
        ["pre", "post"],
        ["pain_week1", "pain_week12", "pain_baseline"],
        ["How far do you agree? [I sleep well]", "How far do you agree? [I feel calm]"],
    ],
)
def test_siblings(group):
    assert siblings_of(group[0], ["age", "x1", "x2", "pressure", *group]) == group[1:]
