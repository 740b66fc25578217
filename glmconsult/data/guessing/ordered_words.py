"""English words whose order is known. Steps are split by "<", and words for one step by "|"."""

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

MIDDLE = "neutral|neither|undecided|mixed|indifferent|uncertain|unsure|not sure|in between|middle"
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
    "unpleasant<pleasant", "unhealthy<healthy",
)  # fmt: skip

# Answers that stand outside any scale.
NON_ANSWERS = (
    "(i )?(dont|do not) know|dk|no (answer|opinion|response)|refused|unknown|other|prefer not.*|"
    "not (applicable|stated|known|recorded|reported|specified|answered|available)"
)

LADDERS = (
    "none|no|zero|nil|absent|control|placebo < lowest|minimal < very low < low|lo|lower < medium low|"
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
    "none|no|absent|normal|healthy|asymptomatic < minimal|trace|very mild < slight < mild|light|minor|weak"
    " < some < moderate|medium < moderately severe < marked|serious|major|heavy|strong < severe"
    " < very severe < extreme|critical|profound < fatal",
    "none|not at all|nothing < very little|hardly any < a little|little|slightly|a bit|few|a few < some|"
    "somewhat|only some < moderately|a moderate amount|several|fairly < quite a bit|quite a lot|quite"
    " < a lot|much|many|very|lots < very much|a great deal|most < extremely|completely|all",
    "none|no < partial|partly|partially|some < full|complete|fully|total|completely",
    "much worse|very much worse < worse|worsened|deteriorated < slightly worse|somewhat worse|"
    "a little worse < same|the same|about the same|unchanged|no change|stable < slightly better|"
    "somewhat better|a little better < better|improved < much better|much improved < very much improved",
    "much less < less|fewer|decrease|decreased|lower < same|the same|about the same|no change|unchanged"
    " < more|increase|increased|higher < much more",
    "too little|too few|too low < about right|just right < too much|too many|too high",
    "tiny|extra small|very small < small < medium|mid|midsize|average < large|big < very large|extra large|"
    "huge",
    "xxs < xs < s < m < l < xl < xxl",
    "l < m < h",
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
    "bronze < silver < gold < platinum",
    "bottom < middle|mid < top",
    "early < middle|mid < late",
    "fail < pass < merit < distinction",
    "no < maybe|possibly < probably < yes|definitely",
    "definitely not|definitely no < probably not|probably no < maybe|possibly|unsure < probably|"
    "probably yes < definitely|definitely yes",
)  # fmt: skip

# These have a customary sequence, which is used to list them, but no step is above another.
SEQUENCES = (
    " < ".join(f"{name}|{name[:3]}|{name[:4]}" for name in MONTHS),
    " < ".join(f"{name}|{name[:3]}|{name[:4]}|{name[:5]}" for name in WEEKDAYS),
    "spring < summer < autumn|fall < winter",
    "morning < noon|midday < afternoon < evening < night",
)
