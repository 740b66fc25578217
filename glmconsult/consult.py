"""consult(table, spec) gives a Report. The commands, the wizard and the Python API all come through here."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from glmconsult.spec import Reading, Spec

if TYPE_CHECKING:
    from pandas import DataFrame

    from glmconsult.data.table import Table
    from glmconsult.report import Report


def consult(
    data: "DataFrame | Table", spec: Spec | None = None, /, *, reading: Reading | None = None, **options: Any
) -> "Report":
    """Explain a table. Give a `Spec`, its fields as keywords (`predicted="y", predictors=["x"]`), or both."""
    # Imported here, so that importing the package costs nothing until a model is fitted.
    from glmconsult.analysis import table_of
    from glmconsult.assembly import report_of

    table = table_of(data, reading)
    return report_of(table, replace(spec, **options) if spec else Spec(**options), table.reading)
