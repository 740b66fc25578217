"""The steps that `consult`, `predict` and `compare` share: from a table and a request to a judged fit."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from glmconsult.combinations import takes_repairs
from glmconsult.data.read import frame_table
from glmconsult.data.table import Table
from glmconsult.design.matching import as_matched
from glmconsult.design.request import Request
from glmconsult.design.sample import Sample, sample_of
from glmconsult.errors import UsageError
from glmconsult.models.cells import CELLS, check_names
from glmconsult.progress import announce
from glmconsult.spec import Reading
from glmconsult.threads import libraries

if TYPE_CHECKING:
    from pandas import DataFrame


@contextmanager
def computing() -> Iterator[None]:
    """Blocks of rows already use the cores, so BLAS gets one thread.

    A trial step may overflow. Results are checked for that, so the libraries' warnings would add nothing.
    """
    with libraries().limit(limits=1), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


def table_of(data: "Table | DataFrame", reading: Reading | None = None) -> Table:
    if not isinstance(data, Table):
        return frame_table(data, reading or Reading())
    if reading not in (None, data.reading):
        raise UsageError("This table was read with other options.", "Give the Reading to read_table.")
    return data


def sample_for(request: Request) -> Sample:
    announce("Reading")
    spec, formula = request.spec, request.formula
    check_names(spec.pdf, spec.link)
    spec = replace(spec, case_control=True) if spec.matched else spec
    sample = sample_of(request.table, spec, formula, [cell.scale for cell in CELLS if cell.pdf == spec.pdf])
    return as_matched(sample) if takes_repairs(spec) else sample
