"""An estimate over its standard error, with the degrees of freedom that the fit's errors give it."""

from scipy.special import stdtr

from glmconsult.estimands.results import Results
from glmconsult.inference.uncertain import Uncertain, finite
from glmconsult.report import Test


def t_test(results: Results, quantity: Uncertain, term: str, null: float = 0) -> Test | None:
    """Of one quantity. A posterior has none."""
    (found,) = results.inference.estimates(quantity, "difference")
    if found.estimate is None or found.p is None or not found.se:
        return None
    df = results.inference.degrees_of_freedom(quantity.spread).item()
    return t_record(term, (found.estimate - null) / found.se, df)


def t_record(term: str, t: float, df: float) -> Test:
    p = finite(2 * stdtr(min(df, 1e15), -abs(t)))
    return Test(term=term, kind="t" if finite(df) else "z", statistic=finite(t), df=finite(df) or 1, p=p)
