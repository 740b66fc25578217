"""English labels whose order or sequence is known, beyond those of ladders.txt."""

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Labels that are too varied to list, so each step is a pattern to search for. The first that fits decides.
BELOW_SCHOOL = (
    r"\b(?:less|lt|below|under|no|some)(?: than)? ?(?:hs|h s|high ?sc)|drop ?out|not (?:grad|finish|compl)"
)
SCHOOLING = {
    r"^(?:no|none|no (?:formal )?(?:education|schooling|qualifications?|degree)|illiterate)$": 0,
    r"\b(?:primary|elementary|basic|grade school)|8th grade$": 1,
    rf"{BELOW_SCHOOL}|middle school|lower secondary|\b9 ?(?:th )?(?:to )?1[12] ?th": 2,
    r"\bsome? ?(?:col|univ|ps|post ?sec)|junior col|post (?:high|sec)": 4,
    r"\b(?:associate|assoc|trade|vocational|technical|2 ?(?:year|yr))": 5,
    r"\b(?:hs|h s|high ?sc\w*|secondary|ged|gcse)\b": 3,
    r"\b(?:phd|ph d|doctor)": 10,
    r"\bprofessional": 9,
    r"\b(?:master|ma\b|msc|post ?grad|advanced|higher)|^grad": 8,
    r"\b(?:bach|ba\b|bsc|undergrad|4 ?(?:year|yr))": 7,
    r"\b(?:coll|univ|tertiary|degree)": 6,
}
PHASES = {
    r"follow ?up|\bfu(?:\b|\d)|delayed|retention": 5,
    r"^(?:post|after|end\b|final)": 4,
    r"^(?:mid\b|midpoint|during)": 3,
    r"^screen": 0,
    r"^(?:pre(?:$| |test|op|treat|interv)|before|base ?line|initial|start)": 1,
    r"\b(?:day|week|month|year|visit|wave)s?\b": 5,
}

# These have a customary sequence, which is used to list them, but no step is above another.
SEQUENCES = (
    " < ".join(f"{name}, {name[:3]}, {name[:4]}" for name in MONTHS),
    " < ".join(f"{name}, {name[:3]}, {name[:4]}, {name[:5]}" for name in WEEKDAYS),
    "spring < summer < autumn, fall < winter",
    "morning < noon, midday < afternoon < evening < night",
)
