"""What the English words of a column's name say about its part in a study."""

import re
from collections.abc import Iterable

from glmconsult.data.guessing.names import phrase_of
from glmconsult.design.implied import FREQUENCIES, SIZES

OUTCOME = r"y|(.* )?(outcome|target|response|result)|label|class"
TREATMENT = r"(.* )?(treat|treatment|treated|trt|tx|rx|arm|intervention|programm?e?|variant|condition)|group"
BASELINE = (
    r"(.* )?(pre|base|baseline|bl|before|initial|start|0|prior|prev|previous|history)( .*)?"
    r"|pre ?(test|wt|score|treat\w*)"
)
# In the order in which they are mostly settled. None is a result of a later one.
INBORN = (
    r"(.* )?(age|agecat|agegp|sex|gender|riagendr|male|female|race|eth|ethnic\w*|black|white|hisp\w*)( .*)?"
)
UPBRINGING = r"(.* )?(\w?educ|ed|education|degree|ses|region|urban|rural)"
CIRCUMSTANCES = (
    r"(.* )?(exper|experience|married|marital|income|smok\w+|parity|severity|stage|size|comorbid\w*)"
    r"( status)?"
)
BACKGROUND = (INBORN, UPBRINGING, CIRCUMSTANCES)
BLOCK = r"(.* )?(block|blk|rep|replicate|site|centre|center|batch|country)|(row|col|column) ?(pos)?"
CONSEQUENCE = (
    r"(.* )?(outcome|resp|response|result|death|died|event|cens\w*|after|final|post\w*|follow ?up|change)"
    r"( .*)?"
)
ITEM = r"(q|item|question) \d.*"
SEVERAL_ANSWERS = r".*(select all|that apply).*"

COUNTS = FREQUENCIES.pattern
TRIALS = rf"{SIZES.pattern}|out of|size"
FAILURES = r"(n ?|num |number of )?(controls|failures|fails|misses|incorrect|alive|survivors|negatives?)"
EXPOSURE = r"(exposure|follow ?up)( \w+)?|(person|patient|p) ?(years|yrs|months|days|time)|(.* )?at risk"
POPULATION = "pop|population"
# These are an exposure only if the counts grow in proportion to them.
EXTENT = (
    r"(years|months|weeks|days|nights|hours|minutes|duration)( observed| followed| on study)?"
    r"|\w+ (nights|hours)|\w*holders|policies|service|(.* )?\w*(area|effort)|miles"
)
WEIGHTS = (
    r"(.* )?(sampling|sample|samp|survey|svy|design|person|exam|interview) ?(weights?|wt|wgt)"
    r"|pweight|pw|perwt|finalwt|wgt|fnlwgt|wt ?(mec|int|ss|fa)\w*( .*)?"
)
STRATA = r"(.* )?\w*(strata|stratum|strat|stra)( id)?"
PSU = r"(.* )?\w*(psu|cluster)( id)?"
CASE = r"(is )?case( ?control)?( status)?|cc"


def is_called(name: str, *patterns: str) -> bool:
    return any(re.fullmatch(pattern, phrase_of(name)) for pattern in patterns)


def first_called(names: Iterable[str], pattern: str) -> str:
    return next((name for name in names if is_called(name, pattern)), "")
