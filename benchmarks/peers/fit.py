"""A Python peer, from CSV to coefficients and standard errors: fit.py PEER OUTCOME FILE."""

import sys

import numpy as np
import pandas as pd

peer, outcome, path = sys.argv[1:]
predictors = [*(f"x{i}" for i in range(1, 9)), "a", "b", "c"]
kinds = dict.fromkeys("abc", "category")
frame = pd.read_csv(path, usecols=[outcome, *predictors], dtype=kinds, engine="pyarrow")

if peer == "glum":
    from glum import GeneralizedLinearRegressor

    family = {"event": "binomial", "count": "poisson", "amount": "normal"}[outcome]
    model = GeneralizedLinearRegressor(family=family, alpha=0, drop_first=True, robust=False)
    model.fit(frame[predictors], frame[outcome], store_covariance_matrix=True)
    estimate, se = model.coef_[0], np.sqrt(model.covariance_matrix_[1, 1])
else:
    import statsmodels.api as sm

    design = sm.add_constant(pd.get_dummies(frame[predictors], drop_first=True, dtype=float))
    fit = sm.MNLogit(frame[outcome], design).fit(disp=False)
    estimate, se = (np.ravel(each.loc["x1"])[0] for each in (fit.params, fit.bse))
print(estimate, se)
