"""A statistical consultant: from a table to a GLM, explained in words. Start at `consult`."""

import sys
from types import ModuleType
from typing import TYPE_CHECKING

from glmconsult.consult import consult
from glmconsult.errors import ConsultError, DataError, UsageError
from glmconsult.report import Report
from glmconsult.spec import Reading, Scale, Spec
from glmconsult.version import __version__

if TYPE_CHECKING:
    from glmconsult.api import compare, predict_rows, read_table, render, to_statsmodels, what_if

__all__ = [
    "ConsultError", "DataError", "Reading", "Report", "Scale", "Spec", "UsageError", "__version__", "compare",
    "consult", "predict_rows", "read_table", "render", "to_statsmodels", "what_if",
]  # fmt: skip


class _Package(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'glmconsult' has no attribute {name!r}")
        from glmconsult import api

        return getattr(api, name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the module `compare` would hide the function `compare`.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
