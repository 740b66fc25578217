"""English words whose order is known. Steps are split by "<", and words for one step by "|"."""

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

MIDDLE = (
    "neutral|neither|undecided|mixed|indifferent|uncertain|unsure|not sure|in between|middle|average|medium|"
    "so so|moderate|center|centre"
)
DEGREES = (
    "not at all < not|not very|not too|not so|not really|hardly < slightly|a little|a bit|mildly"
    " < somewhat|some what < moderately|fairly|pretty|rather < quite|mostly < _ < very|strongly|highly"
    " < extremely|completely|totally|definitely|absolutely|entirely"
)
# Each pair makes a scale with the degrees above: very unlikely, unlikely, neutral, somewhat likely.
OPPOSITES = (
    "disagree<agree", "dissatisfied|unsatisfied<satisfied", "unlikely<likely", "unimportant<important",
    "unhappy|sad<happy", "oppose|opposed|against<support|favor|favour|in favor|in favour",
    "disapprove<approve", "negative<positive", "difficult|hard<easy", "uncomfortable<comfortable",
    "unsafe<safe", "dislike<like", "liberal<conservative", "unfavorable|unfavourable<favorable|favourable",
    "ineffective<effective", "unhelpful<helpful", "useless<useful", "uninterested<interested",
    "unconfident<confident", "false<true", "unconcerned<concerned", "unfamiliar<familiar",
    "unacceptable<acceptable", "inaccurate<accurate", "inactive|sedentary<active", "unworried<worried",
    "unpleasant<pleasant", "unhealthy<healthy", "low<high", "bad|poor<good", "weak<strong",
    "small<large|big", "unattractive|ugly<attractive|beautiful", "cheap<expensive", "boring<interesting",
    "unfair<fair", "unclear<clear", "irrelevant<relevant", "unwilling<willing", "pessimistic<optimistic",
    "left<right", "worse<better", "inadequate<adequate", "distrust<trust", "harmful<beneficial",
)  # fmt: skip

LADDERS = (
    "none|no|zero|nil|absent|control|placebo < lowest|minimal < very low < low|lo|lower|few < medium low|"
    "low medium|lower middle|below average < medium|med|mid|middle|moderate|intermediate|average|normal"
    " < medium high|upper middle|above average < high|hi|higher|upper < very high < highest|extreme|"
    "critical",
    "terrible|awful|worst < very poor|very bad < poor|bad < below average < fair < average|ok|okay|neutral|"
    "satisfactory|adequate|acceptable|medium|moderate < above average < good < very good|vgood|v good"
    " < great < excellent < outstanding|best|exceptional",
    "fair < good < very good < premium < ideal",
    "never|none|not at all|no < almost never|very rarely|hardly ever < rarely|seldom|rare < occasionally|"
    "occasional|occas < sometimes|some < about half the time < often|frequently|frequent|freq|regularly|"
    "regular|regul < very often|very frequently < usually|most of the time|mostly < almost always < always|"
    "all the time|heavy",
    "never < rarely < yearly|annually|once a year < a few times a year|several times a year < quarterly"
    " < less than monthly|less than once a month < monthly|once a month < a few times a month|"
    "several times a month|fortnightly < less than once a week < weekly|once a week < twice a week"
    " < a few times a week|several times a week < daily|every day|once a day < several times a day < hourly",
    "not at all < several days < more than half the days < nearly every day",
    "none|no|absent|normal|healthy|well|asymptomatic < minimal|trace|very mild < slight"
    " < mild|light|minor|weak"
    " < some < moderate|medium|average < moderately severe < marked|serious|major|heavy|strong"
    " < severe|impaired < very severe < extreme|critical|profound < fatal",
    "none|not at all|nothing < very little|hardly any < a little|little|slightly|a bit|few|a few < some|"
    "somewhat|only some < moderately|a moderate amount|several|fairly < quite a bit|quite a lot|quite"
    " < a lot|much|many|very|lots < very much|a great deal|most < extremely|completely|all",
    "none|no < partial|partly|partially|some < full|complete|fully|total|completely",
    "much worse|very much worse < worse|worsened|deteriorated < slightly worse|somewhat worse|"
    "a little worse < same|the same|about the same|unchanged|no change|stable|average"
    " < slightly better|somewhat better|a little better"
    " < better|improved < much better|much improved < very much improved",
    "much less < less|fewer|decrease|decreased|lower < same|the same|about the same|no change|unchanged"
    " < more|increase|increased|higher < much more",
    "too little|too few|too low < about right|just right < too much|too many|too high",
    "none < tiny|extra small|very small < small|sm < medium|med|mid|midsize|average < large|big|lg"
    " < very large|extra large|huge",
    "xxs < xs < s < m < l < xl < xxl",
    "l < m < h|u",
    "very short < short < medium|average < long|tall < very long|very tall",
    "very slow < slow < medium|moderate|average|normal < fast < very fast",
    "very cold < cold < cool < mild|neutral < warm < hot < very hot",
    "very easy < easy < medium|moderate|normal < hard|difficult < very hard|very difficult",
    "underweight < normal|normal weight|healthy|healthy weight < overweight < obese < severely obese",
    "infant|baby < toddler < child|children < teen|teenager|adolescent|juvenile|youth < young|young adult|"
    "subadult < adult < middle|middle aged|middle age < old|older|senior|elderly",
    "novice < beginner|basic < intermediate < proficient < advanced < expert",
    "none|no education|no schooling|illiterate < primary|elementary|primary school < middle school|"
    "lower secondary|less than high school|lt high school < some high school < secondary|high school|"
    "upper secondary|secondary school|high school graduate|hs < some college|junior college < associate|"
    "associates < tertiary|college|university|bachelor|bachelors|higher|college graduate|undergraduate|bsc"
    " < master|masters|graduate|postgraduate|graduate school|msc < phd|doctorate|doctoral",
    "freshman|freshmen < sophomore < junior < senior < graduate|grad|grad student",
    "instructor|lecturer < assistant|asst|asst prof|assistant professor < associate|assoc|assoc prof|"
    "associate professor < full|prof|professor|full professor",
    "poor|low income < middle income < rich|high income",
    "poorest < poorer < middle < richer < richest",
    "lower|lower class < working|working class < middle|middle class < upper middle < upper|upper class",
    "first < second < third < fourth < fifth < sixth < seventh < eighth < ninth < tenth",
    "zero|none < one < two < three < four < five < six < seven < eight < nine < ten",
    "i1 < si3 < si2 < si1 < vs2 < vs1 < vvs2 < vvs1 < if",
    "bronze < silver < gold < platinum",
    "bottom|below < middle|mid|near|at|within < top|above",
    "early < middle|mid < late",
    "unsatisfactory < needs improvement|developing < meets|meets expectations|successful"
    " < exceeds|exceeds expectations|high < outstanding|top",
    "never|never smoked|never smoker|non smoker|nonsmoker < light|light smoker < moderate|moderate smoker"
    " < heavy|heavy smoker",
    "fail < pass < merit < distinction",
    "no < maybe|possibly|perhaps < probably < yes|definitely",
    "definitely not|definitely no < probably not|probably no < maybe|possibly|unsure < probably|"
    "probably yes < definitely|definitely yes",
)  # fmt: skip

# Labels that are too varied to list, so each step is a pattern to search for. The first that fits decides.
BELOW_SCHOOL = (
    r"\b(?:less|lt|below|under|no|some)(?: than)? ?(?:hs|h s|high ?sc)|drop ?out|not (?:grad|finish|compl)"
)
SCHOOLING = {
    r"^(?:no|none|no (?:formal )?(?:education|schooling|qualifications?|degree)|illiterate)$": 0,
    r"\b(?:primary|elementary|grade school)|8th grade$": 1,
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
    " < ".join(f"{name}|{name[:3]}|{name[:4]}" for name in MONTHS),
    " < ".join(f"{name}|{name[:3]}|{name[:4]}|{name[:5]}" for name in WEEKDAYS),
    "spring < summer < autumn|fall < winter",
    "morning < noon|midday < afternoon < evening < night",
)
