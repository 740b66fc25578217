"""What the English words of a column's name say about its part in a study."""

import re
from collections.abc import Iterable

from glmconsult.data.guessing.names import phrase_of
from glmconsult.design.implied import FREQUENCIES, SIZES

OUTCOME = r"y|(.* )?(outcome|target|response|result)|label|class"
TREATMENT = (
    r"(.* )?(treat|treatment|treated|trt|tmt|tx|rx|arm|intervention|programm?e?|variant|condition|therapy)"
    r"|group|grp|drug|(randomi[sz]|allocat|assign)\w+"
)
BASELINE = (
    r"(.* )?(pre|base|baseline|bl|before|initial|start|0|prior|prev|previous|history)( .*)?"
    r"|pre ?(test|wt|score|treat\w*)"
)
# In the order in which they are mostly settled. None is a result of a later one.
INBORN = (
    r"(.* )?(age|agecat|agegp|sex|gender|riagendr|male|female|race|eth|ethnic\w*|black|white|hisp\w*)( .*)?"
)
UPBRINGING = r"(.* )?(\w?educ|ed|education|degree|ses|region|urban|rural)"
KIND = r"(.* )?(species|spp?|breed|strain|variety|genotype|diagnosis|dx|group)"
CIRCUMSTANCES = (
    r"(.* )?(exper|experience|married|marital|income|smok\w+|parity|severity|stage|size|comorbid\w*)"
    r"( status)?"
)
BACKGROUND = (INBORN, UPBRINGING, CIRCUMSTANCES)
BLOCK = (
    r"(.* )?(block|blk|rep|replicate|replication|site|centre|center|batch|country|period|sequence|order)"
    r"|(row|col|column) ?(pos)?"
)
CONSEQUENCE = (
    r"(.* )?(outcome|resp|response|result|death|died|event|cens\w*|after|final|post\w*|follow ?up|change"
    r"|improve\w*|diff|difference)( .*)?"
)
MEMBER = r"plot|plant|student|pupil|child"  # often numbered within a set
SERIAL = rf"{MEMBER}|id|run|index|(.* )?(no|nr|num|number)"
CALENDAR = r"(.* )?(year|yr|quarter|month|wave)|t"
DOSE = r"(.* )?(dose|dosage|conc|concentration|dilution)( .*)?"
ITEM = r"(q|item|question) \d.*"
SEVERAL_ANSWERS = r".*(select all|that apply).*"

COUNTS = FREQUENCIES.pattern
TRIALS = rf"{SIZES.pattern}|out of|size|cases|m|n? ?tot"
COUNT_OF = r"(n ?|no |num ?|number (of )?)?"
FAILURES = COUNT_OF + r"(controls|failures|fails|misses|incorrect|alive|survivors|negatives?)"
OPPOSITES = (
    (r"dead|died|deaths|killed", r"alive|live|surviv\w+"),
    (r"yes|wins|won|pass\w*|success\w*|present", r"no|losses|lost|fail\w*|absent"),
    (r"boys|males?", r"girls|females?"),
)
FOLLOW_UP = r"follow ?up( \w+)?|(fu|surv|survival) ?time|(person|patient|p) ?(years?|yrs?|months|days|time)"
EXPOSURE = rf"{FOLLOW_UP}|(exposure|expected)( \w+)?|(.* )?at ?risk"
EVENT = r"status|event|delta|died|death|dead|relapse|recurrence|fail(ed|ure)?"
DISEASE = r"tumou?r|cancer|chd|stroke"
DURATION = r"\w?time|days|weeks|months|years"
POPULATION = "pop|population"
# These are an exposure only if the counts grow in proportion to them.
EXTENT = (
    r"(years|months|weeks|days|nights|hours|minutes|duration)( observed| followed| on study)?"
    r"|\w+ (nights|hours)|\w*holders|policies|service|(.* )?\w*(area|effort)|miles|meters|metres|km"
)
WEIGHTS = (
    r"(.* )?(sampling|sample|samp|survey|svy|design|person|exam|interview) ?(weights?|wt|wgt)"
    r"|pweight|pw|perwt|finalwt|fnlwgt|wt ?(mec|int|ss|fa)\w*( .*)?"
)
STRATA = r"(.* )?\w*(strata|stratum|strat|stra)( id)?"
PSU = r"(.* )?\w*(psu|cluster)( id)?"
CASE = r"(is )?case( ?control)?( status)?|cc"


def is_called(name: str, *patterns: str) -> bool:
    return any(re.fullmatch(pattern, phrase_of(name)) for pattern in patterns)


def are_opposites(name: str, other: str) -> bool:
    """Such as agree and disagree, or dead and alive."""
    return any(
        is_called(b, rf"(no |(non|not|un|dis|in) ?){re.escape(phrase_of(a))}")
        or any(is_called(a, COUNT_OF + f"({x})") and is_called(b, COUNT_OF + f"({y})") for x, y in OPPOSITES)
        for a, b in ((name, other), (other, name))
    )


def first_called(names: Iterable[str], pattern: str) -> str:
    return next((name for name in names if is_called(name, pattern)), "")
