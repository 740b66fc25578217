"""What the English words of a column's name suggest about its whole numbers."""

import re
from enum import Enum, auto

from glmconsult.data.order import words_of


class Hint(Enum):
    IDENTIFIER = auto()
    COUNT = auto()
    MEASURE = auto()
    RATING = auto()
    CATEGORY = auto()


WORDS = {
    Hint.IDENTIFIER: "id|uuid|guid|rownames?|subject|subj|participant|patient|respondent|person|individual|serial|"
    "case|obs|row|record|key|unnamed|[ps]id|seqn",
    Hint.COUNT: "counts?|cnt|freq|frequency|cases|deaths|births|visits|events|claims|accidents|crashes|children|"
    "kids|siblings|errors|faults|defects|failures|successes|trials|goals|wins|losses|hits|eggs|seizures|falls|"
    "calls|clicks|orders|purchases|admissions|arrests|citations|articles|publications|patents|trips|attempts|"
    "injuries|fatalities|killed|dead|infections|episodes|incidents|complaints|offspring|species|absences",
    Hint.MEASURE: "age|weight|wt|height|ht|year|yr|years|yrs|time|duration|days?|weeks?|months|hours?|hrs|minutes?|"
    "mins?|seconds?|secs?|ms|score|iq|temp|temperature|price|cost|income|wage|salary|pay|earnings|rent|dose|"
    "length|width|depth|distance|dist|area|volume|size|mass|speed|pressure|bp|pulse|rate|percent|pct|percentage|"
    "kg|lbs?|cm|mm|km|mg|ml|miles|mpg|amount|yield|bmi|experience|exper|tenure|concentration|conc|diameter|"
    "density|period|index",
    Hint.RATING: "rating|rated|likert|satisfaction|agreement|severity|grade|stage|stars|quality|level|pain|"
    "importance|health|rank|priority|difficulty|happiness|educ|education|edu|ses",
    Hint.CATEGORY: "group|grp|type|category|cat|class|code|region|district|state|country|county|city|site|"
    "centre|center|clinic|hospital|school|block|batch|plot|treatment|treat|trt|arm|condition|cond|race|"
    "ethnicity|ethnic|religion|occupation|industry|sector|marital|status|colou?r|brand|variety|strain|method|"
    "zip|zipcode|postcode|team|firm|company|judge|rater|operator|machine|lab|cluster|stratum|strata|family|"
    "litter|location|area code|department|dept|ward|party|gender|sex|choice|mode|season|diet|drug|item",
}
COUNTED = re.compile(
    r"(?:^| )(?:(?:number|no|nr|count) of|times) |^(?:n|num|nb|nr|number|no) (?=[a-z])|^(?:n|number|num)$"
)
NUMBERED = re.compile(r".+ (?:no|nr|num|number|id)$|^id ")


def hint_in(name: str) -> tuple[Hint, str] | tuple[None, None]:
    """The hint and the word that gave it. In "age group" or "visit time", the last word decides."""
    phrase = words_of(re.sub(r"(?<=\D)(?=\d)", " ", name))
    if "%" in name or " per " in phrase:
        return Hint.MEASURE, "%" if "%" in name else "per"
    if found := COUNTED.search(phrase):
        return Hint.COUNT, found[0].strip()
    if NUMBERED.match(phrase):
        return Hint.IDENTIFIER, phrase
    for word in reversed(phrase.split()):
        for hint, words in WORDS.items():
            if re.fullmatch(words, word):
                return hint, word
    return None, None
