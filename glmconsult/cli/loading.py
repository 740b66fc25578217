"""A table and its Spec, made ready while the slow imports run."""

import importlib
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from glmconsult.cli.options import ROLES, Options
from glmconsult.cli.sources import open_table
from glmconsult.cli.splitting import Splitter
from glmconsult.spec import Spec

if TYPE_CHECKING:
    from glmconsult.data.table import Table


def in_background(work: Callable[[], object]) -> threading.Thread:
    """For work done early. If it fails, it fails again where its result is needed, and is reported there."""

    def attempt() -> None:
        with suppress(Exception):
            work()

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    return thread


def needed_columns(table: "Table", spec: Spec, formulas: Sequence[str] = ()) -> list[str]:
    named = [spec.predicted, *spec.predictors, *(getattr(spec, role) for role in ROLES)]
    named += [name for names in spec.interactions for name in names]
    mentioned = Splitter(table.names).mentioned([spec.formula or "", *formulas, *spec.where])
    return list(dict.fromkeys([*(table.find(name) for name in named if name), *mentioned]))


def load(source: str, options: Options, formulas: Sequence[str] = ()) -> tuple["Table", Spec]:
    table = open_table(source, options.reading())
    spec = options.spec(table.names)
    columns = needed_columns(table, spec, formulas)
    reader = in_background(lambda: table.load(columns))
    importlib.import_module("glmconsult.assembly")
    reader.join()
    return table, spec
