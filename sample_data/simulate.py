"""Write the simulated samples beside this file. No row describes a real person or thing."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import RandomState  # its streams, unlike Generator's, are the same in every NumPy
from scipy.special import expit


def numbered(prefix, count):
    return np.array([f"{prefix}{number:03d}" for number in range(1, count + 1)])


def yes_or_no(happened):
    return np.where(happened, "yes", "no")


def houses(random, n=150):
    area = random.normal(110, 28, n).clip(45).round().astype(int)
    age = random.randint(1, 80, n)
    district = random.choice(3, n, p=[0.3, 0.4, 0.3])
    price = 90_000 + 2_100 * area - 600 * age + np.array([0, -35_000, 25_000])[district]
    return {
        "price": (price + random.normal(0, 28_000, n)).round(-2).astype(int),
        "area_m2": area,
        "age_years": age,
        "district": np.array(["centre", "outskirts", "riverside"])[district],
        "garden": yes_or_no(random.rand(n) < 0.55),
    }


def recovery(random, n=240):
    drug = random.permutation(n) < n / 2
    age = random.normal(54, 13, n).clip(20, 88).round()
    smoker = random.rand(n) < 0.3
    recovered = random.rand(n) < expit(2.1 + drug - 0.045 * age - 0.7 * smoker)
    age[random.choice(n, 4, replace=False)] = np.nan
    return {
        "patient": numbered("P", n),
        "treatment": np.where(drug, "drug", "placebo"),
        "age": pd.array(age, dtype="Int64"),
        "smoker": yes_or_no(smoker),
        "recovered": yes_or_no(recovered),
    }


def commute(random, n=300):
    distance = random.uniform(0.5, 20, n).round(1)
    children = random.rand(n) < 0.4
    appeal = [np.zeros(n), -1.1 + 0.16 * distance, -2.6 + 0.27 * distance + 1.1 * children]
    return {
        "mode": np.array(["bike", "bus", "car"])[(appeal + random.gumbel(size=(3, n))).argmax(axis=0)],
        "distance_km": distance,
        "children": yes_or_no(children),
        "age": random.randint(19, 66, n),
    }


def satisfaction(random, n=260):
    wait = random.uniform(1, 30, n).round(1)
    channel = random.choice(3, n)
    solved = random.rand(n) < 0.7
    feeling = -0.06 * wait + np.array([0, -0.4, 0.3])[channel] + 0.9 * solved + random.normal(size=n)
    return {
        "rating": np.array(["poor", "fair", "good", "excellent"])[np.digitize(feeling, [-1.2, -0.3, 0.6])],
        "wait_min": wait,
        "channel": np.array(["chat", "email", "phone"])[channel],
        "solved": yes_or_no(solved),
    }


def falls(random, n=180):
    days = random.randint(30, 366, n)
    age = random.randint(68, 97, n)
    exercise = random.rand(n) < 0.5
    return {
        "falls": random.poisson(days * np.exp(-4.6 + 0.035 * (age - 80) - 0.5 * exercise)),
        "days": days,
        "programme": np.where(exercise, "exercise", "control"),
        "age": age,
    }


def absences(random, n=200):
    shift = random.choice(3, n)
    years = random.uniform(0.5, 25, n).round(1)
    mean = np.exp(1.7 + np.array([0, 0.15, 0.55])[shift] - 0.025 * years)
    return {
        "absences": random.poisson(mean * random.gamma(1.5, 1 / 1.5, n)),
        "shift": np.array(["day", "evening", "night"])[shift],
        "service_years": years,
    }


def seeds(random, n=36):
    warmth = np.tile(np.linspace(8.5, 25.5, 18), 2).round(1)
    soaked = np.arange(n) >= n / 2
    sown = random.choice([20, 25, 30, 40], n)
    return {
        "germinated": random.binomial(sown, expit(-3.6 + 0.2 * warmth + 0.7 * soaked)),
        "sown": sown,
        "temperature_c": warmth,
        "soaked": yes_or_no(soaked),
    }


def reaction(random, people=24, visits=6):
    person = np.repeat(np.arange(people), visits)
    sleep = random.uniform(4, 9, person.size).round(1)
    coffee = np.tile([False, True], person.size // 2)
    usual = random.normal(380, 30, people)
    milliseconds = usual[person] - 11 * sleep - 14 * coffee + random.normal(0, 18, person.size)
    return {
        "person": numbered("S", people)[person],
        "sleep_hours": sleep,
        "coffee": yes_or_no(coffee),
        "reaction_ms": milliseconds.round(1),
    }


SIMULATED = (houses, recovery, commute, satisfaction, falls, absences, seeds, reaction)


def csv_text(sample):
    # With seed 1 the falls fail the check of dispersion by chance, and a sample should show the usual case.
    random = RandomState(2 if sample is falls else 1)
    return pd.DataFrame(sample(random)).to_csv(index=False, lineterminator="\n")


if __name__ == "__main__":
    for sample in SIMULATED:
        Path(__file__).with_name(f"{sample.__name__}.csv").write_bytes(csv_text(sample).encode())
