"""Simulated studies whose rows come in groups."""

import numpy as np
import pandas as pd
from scipy.special import expit


def people(count=20, visits=8, slope_sd=0.0, item_sd=0.0, seed=0):
    """Everyone sees the same items at the same x, and half of them take the drug."""
    random, (person, item) = np.random.default_rng(seed), np.indices((count, visits)).reshape(2, -1)
    x = np.linspace(-1, 1, visits)[item]
    eta = random.normal(size=count)[person] + (0.5 + random.normal(0, slope_sd, count)[person]) * x
    eta += random.normal(0, item_sd, visits)[item]
    latent = eta + random.normal(size=len(x))
    columns = {"person": person, "x": x, "arm": np.where(person % 2, "drug", "placebo"), "y": latent}
    columns |= {
        "event": 1 * (random.uniform(size=len(x)) < expit(eta)),
        "visits": random.poisson(np.exp(eta)),
    }
    columns |= {"grade": np.digitize(latent, [-0.7, 0.7]), "cost": random.gamma(4, np.exp(eta) / 4)}
    return pd.DataFrame(columns | ({"item": item} if item_sd else {}))


def factorial(cell_sd, count=16, seed=0):
    """Two conditions by three loads, once each for every person."""
    random, (person, condition, load) = np.random.default_rng(seed), np.indices((count, 2, 3)).reshape(3, -1)
    y = random.normal(0, 2, count)[person] + random.normal(0, cell_sd, (count, 2))[person, condition]
    labels = {"condition": np.array(["off", "on"])[condition], "load": np.array(list("abc"))[load]}
    return pd.DataFrame({"person": person, **labels, "y": y + random.normal(size=len(y))})


def uneven():
    """Slopes and items, with a third of the rows lost."""
    return people(14, 9, slope_sd=0.8, item_sd=0.8).sample(frac=0.67, random_state=0).sort_index()


def spreads(report):
    return {parameter.name: parameter.estimate for parameter in report.parameters}
