"""Every public call. The package imports this only when one is asked for, since it loads NumPy and SciPy."""

from glmconsult.compare import compare
from glmconsult.data.read import read_table
from glmconsult.export import to_statsmodels
from glmconsult.predict import predict_rows
from glmconsult.render.formats import render
from glmconsult.what_if import what_if

__all__ = ["compare", "predict_rows", "read_table", "render", "to_statsmodels", "what_if"]
