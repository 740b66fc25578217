"""What the English words of a column's name suggest about its whole numbers."""

import re
from enum import Enum, auto

from glmconsult.data.guessing.order import words_of


class Hint(Enum):
    IDENTIFIER = auto()
    COUNT = auto()
    MEASURE = auto()
    RATING = auto()
    CATEGORY = auto()
    PLURAL = auto()  # of a noun that is not a known unit


# Each word is a pattern, so that names written without spaces, such as schoolid, match too.
WORDS = {
    Hint.IDENTIFIER: r"""
        id uuid guid rownames? subject subj participant patient respondent person individual student
        child serial case obs observation row record key unnamed [ps]id seqn idnum idno animal rat mouse
        \w{3,}(?<![aeiou])(?<!ac|ap|ip|br|ol|al|um|am|ov|op|iv|ig|ch|gr)id (?:school|case|house|state)id
        \w{3,}num""",
    Hint.COUNT: r"""
        \w*counts? cnt freq frequency \w*cases \w*deaths births \w*visits events claims accidents crashes
        children \w*kids siblings sibs errors faults defects failures successes trials goals wins losses
        hits runs games eggs seeds sown germinated hatched seizures falls calls clicks orders purchases
        admissions arrests citations cites articles publications patents trips attempts injuries
        fatalities killed dead died infections episodes incidents complaints offspring absences correct
        votes patients people persons students employees workers cars rooms bedrooms beds doors cyl
        cylinders steps pregnancies parity murders homicides attacks survivors affected infected
        recovered abundance richness tumou?rs absent seats cycles fruits flowers nests plants insects
        birds los tot num[a-z]{2,} n(?:preg|child|obs|sib|vis|doc|adult|trial|event|dead|death|claim)\w*""",
    Hint.MEASURE: r"""
        age \w*weight wt \w*height ht \w*years? yrs? \w*time duration days? weeks? wks? months? \w*hours?
        hrs minutes? mins? seconds? secs? ms \w*score iq temp temperature \w*price cost \w*income inc
        wage salary pay earnings rent dose \w*length width depth distance dist area volume size mass
        speed pressure [sd]?bp pulse rate percent pct percentage kg lbs? cm mm km mg ml miles mpg amount
        yield bmi experience exper tenure concentration conc diameter density period index date value
        angle elevation altitude met(?:er|re)s kms inches feet grams pounds dollars euros points sales
        calories degrees ed schooling""",
    Hint.RATING: r"""
        rating rated likert satisfaction agreement severity grade stage stars quality level pain
        importance health rank priority difficulty happiness educ education edu ses eval evaluation
        opinion attitude answer apgar prestige ideology""",
    Hint.CATEGORY: r"""
        \w*group grp gp \w*type category cat class \w*code region district state country county city site
        centre center clinic hospital school block batch plot treatment treat trt arm condition cond race
        ethnicity ethnic religion occupation occ industry sector marital status colou?r brand variety
        strain method zip team firm company judge rater operator machine lab cluster stratum strata
        family litter location department dept ward party gender sex choice mode season diet drug item
        experiment expt study community neighbou?rhood genotype habitat rabbit dog cow pig rep replicate
        pair tank cage herd farm village household store tree plant sample species""",
}
PATTERNS = {hint: re.compile("|".join(words.split())) for hint, words in WORDS.items()}
COUNTED = re.compile(
    r"\b(?:number|no|nr|count) of |\btimes |^(?:n|num|nb|nr|number|no) [a-z]|^(?:n|num|number)$"
)
NUMBERED = re.compile(r".+ (?:no|nr|num|number|id)$|id ")


def hint_in(name: str) -> tuple[Hint | None, str]:
    """The hint and the word that gave it. In "age group" or "visit time", the last word decides."""
    phrase = words_of(re.sub(r"(?<=\D)(?=\d)", " ", name))
    if "%" in name or " per " in phrase:
        return Hint.MEASURE, "%" if "%" in name else "per"
    if COUNTED.search(phrase):
        return Hint.COUNT, phrase
    if NUMBERED.match(phrase):
        return Hint.IDENTIFIER, phrase
    for place, word in enumerate(reversed(phrase.split())):
        for hint, pattern in PATTERNS.items():
            # "patient" names an identifier, but "patient satisfaction" does not.
            if pattern.fullmatch(word) and not (place and hint in (Hint.IDENTIFIER, Hint.CATEGORY)):
                return hint, word
    return (Hint.PLURAL, phrase) if re.search(r"[a-z]{3}[^siua ]s$", phrase) else (None, "")
