"""English labels whose order or sequence is known, beyond those of ladders.txt."""

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Labels that are too varied to list, so each step is a pattern to search for. The first that fits decides.
SCHOOLING = {
    r"^(?:no|none|no (?:formal |school )?(?:educ|school|qualif|degree|diploma)\w*|uneducated)$": 0,
    r"^(?:il+iterate|never (?:attended|went)|no formal)": 0,
    r"^(?:literate|pre ?school|pre ?primary|kindergarten)": 0.5,
    r"\b(?:primary|elementary|basic|grade school)|[89]th grade$": 1,
    r"^middle$|middle school|junior high|compulsory|\b9 ?(?:th )?(?:to )?1[12] ?th|drop ?out": 2,
    r"\bsome? ?(?:col|univ|ps|post ?sec)|(?:junior|community) col|post ?(?:high|sec|hs)": 4,
    r"\b(?:associate|assoc|trade|vocational|technical|apprentice|2 ?(?:year|yr))": 5,
    r"\b(?:hs|h s|high ?sc\w*|secondary)\b|^lths$": 3,
    r"\b(?:ged|gcse|o levels?)\b": 2.5,
    r"\ba levels?\b": 3.5,
    r"^(?:certificate|diploma)$": 4.5,
    r"\b(?:phd|ph d|doctor)": 10,
    r"\bprofessional": 9,
    r"\b(?:master|ma\b|msc|post ?grad|advanced|higher)|^grad": 8,
    r"\b(?:bach|ba\b|bsc|undergrad|4 ?(?:year|yr))": 7,
    r"\b(?:coll|univ|tertiary|degree)": 6,
}
# What moves a label within its step: incomplete primary, upper secondary.
SHADES = {
    r"^(?:less|lt|below|under\b|no\b|lower|junior)": -2,
    r"^some|\b(?:incomplet|unfinished|partial|not (?:grad|finish|compl))": -1,
    r"^(?:more|gt|above|beyond|upper|senior|higher)": 1,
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
