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
        id uuid guid rownames? subject subj participant patient respondent person individual student child
        serial case obs observation row record key unnamed [ps]id seqn idno animal mom mother kid respond
        geoid rat mouse \w{3,}(?<![aeiou])(?<!ac|ap|ip|br|ol|al|um|am|ov|op|iv|ig|ch|gr)id
        (?:school|case|house|state)id \w{3,}num""",
    Hint.COUNT: r"""
        \w*counts? cnt freq frequency \w*cases \w*deaths births \w*visits events claims accidents crashes
        \w*children \w*kids siblings sibs errors faults defects failures successes trials goals eggs seeds
        sown seizures falls calls clicks orders admissions trips dead died infections offspring correct
        patients people \w*rooms? beds? baths? cyl gears? steps parity gravida abundance richness los tot
        times enroll\w* won conversions nodes incidence males females men women num[a-z]{2,}
        \w*fatal(?:ities)? \w*killed \w*votes absen(?:t|ces) injur(?:ed|ies) lost caught rbi attacks episodes
        incidents complaints
        (?:affect|infect|wound|treat|test|convert|germinat|hatch|recover|cur|examin|surviv|respond)ed""",
    Hint.MEASURE: r"""
        t age \w*weight wt \w*height ht \w*time duration \w*hrs ms \w*score iq temp temperature \w*price
        \w*income \w*inc salary pay earnings rent dose \w*length width depth distance dist area volume size
        mass speed pressure [sd]?bp pulse rate percent pct percentage kg lbs? cm mm km mg ml miles mpg amount
        yield bmi experience exper tenure concentration conc diameter density period index date value angle
        elevation altitude inches feet pts sales degrees ed schooling taxes sugar fiber fibre protein fat
        sodium ratio limit pop population bdi phq gad hads cesd ghq mmse moca hamd madrs panss stai dass pss
        vas \w*(?:year|yr|day|week|month|hour|cost|wage|gdp) wk minute mins? seconds? secs? carbs?
        (?:met|lit)(?:er|re) gram pound dollar euro points thousand million asset profit revenue expense
        saving acre ounce gallon ton volt watt marks returns export imports lipid calorie k?cal yard emission
        \w+sq age[^bn]\w* expend\w* spending gain""",
    Hint.RATING: r"""
        \w*rating likert \w*satis\w* sat \w*agree\w* sever\w* \w*grade \w*stage stars pain \w*importan\w*
        \w*health hlth \w*rank priority difficulty \w*happ(?:y|iness) \w*educ\w* \w*edu ses eval\w* opinion
        attitude answer apgar prestige ideo\w* \w*trust\w* confiden\w* stress anxiety worry fear interest
        likely likelihood support approv\w* polviews relig(?:iosity|ious)\w* risk comfort ease useful\w*
        recommend\w* nps degree morale intensity urgency mood fatigue nausea cough itch swelling redness
        conservatism liberalism liking preference asa nyha ecog mrs rankin gleason tanner karno\w* ord ordinal
        scale band bracket [a-z]{2,}cat (?:ter|quar|quin)tile decile q rate[ds] \w*qual(?:ity)? \w*level
        classification""",
    Hint.CATEGORY: r"""
        \w*group grp gp \w*type category cat class \w*code district state country county city site centre
        center clinic hospital school block batch plot treatment treat trt arm condition cond \w*race
        ethnicity ethnic religion occupation occ industry sector marital married status colou?r brand variety
        strain method zip team firm company judge rater operator machine lab cluster stratum strata family
        litter location department dept ward party gender sex choice mode season diet drug item experiment
        expt study community neighbou?rhood genotype habitat rabbit dog cow pig rep replicate pair tank cage
        herd farm village household store tree plant sample species origin province nation town zone lot run
        course cause reason breed language job source station nest teacher ppt psu \w*region""",
}
PATTERNS = {hint: re.compile("|".join(words.split())) for hint, words in WORDS.items()}
COUNTED = re.compile(
    r"\b(?:number|no|nr|count) of |\btimes |^(?:n|num|nb|nr|number|no) [a-z]|^(?:n|num|number)$"
    r"|\b(?:hh|fam|family|household|litter|brood|clutch|class|group|party) ?size$"
    r"|^n(?:preg|child|obs|sib|vis|doc|adult|trial|event|dea|claim|kid|pat|pers|fail|succ)"
)
NUMBERED = re.compile(r".+ (?:no|nr|num|number|id)$|id ")


def phrase_of(name: str) -> str:
    """The name's words, with any number as a word of its own."""
    return words_of(re.sub(r"(?<=\D)(?=\d)", " ", name))


def hint_in(name: str) -> tuple[Hint | None, str]:
    """The hint and the word that gave it. In "age group" or "visit time", the last word decides."""
    phrase = phrase_of(name)
    if "%" in name or " per " in phrase:
        return Hint.MEASURE, "%" if "%" in name else "per"
    if COUNTED.search(phrase):
        return Hint.COUNT, phrase
    if re.search(r"\b(?:age|inc|income|size|bmi) ?(?:group|grp|gp|cat|category|class)$", phrase):
        return Hint.RATING, phrase
    if NUMBERED.match(phrase):
        return Hint.IDENTIFIER, phrase
    for place, word in enumerate(reversed(phrase.split())):
        for hint, pattern in PATTERNS.items():
            is_plural_amount = hint is Hint.MEASURE and pattern.fullmatch(word.removesuffix("s"))
            # "patient" names an identifier, but "patient satisfaction" does not.
            is_misplaced = place and hint in (Hint.IDENTIFIER, Hint.CATEGORY)
            if (pattern.fullmatch(word) or is_plural_amount) and not is_misplaced:
                return hint, word
    return (Hint.PLURAL, phrase) if re.search(r"[a-z]{2}[^siua ](?<!ic)s(?: \w+)?$", phrase) else (None, "")
