"""A statistical consultant: from a table to a GLM, explained in words. Start at `consult`."""

from glmconsult.consult import consult
from glmconsult.errors import ConsultError, DataError, UsageError
from glmconsult.spec import Reading, Scale, Spec
from glmconsult.version import __version__

__all__ = ["ConsultError", "DataError", "Reading", "Scale", "Spec", "UsageError", "__version__", "consult"]
