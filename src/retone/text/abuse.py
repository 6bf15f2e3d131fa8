"""Swearing and insults by word list. The detector catches those that no list can."""

import re

_STAR = r"[*#@$%!]"
_SLURS = (r"fag(?:got)?s?|nigger\w*|trann(?:y|ies)|kikes?|spics?|wetbacks?|ragheads?",)
_SWEARING = (
    r"\w*f+u+c+k+\w*|\w*f[uv]?ck\w*|\w*fuk+(?:in|ing|ed|er|s)?|fk(?:n|in|ing|ed)?|fuq\w*|phuck\w*",
    rf"(?:mother)?fu?{_STAR}+[ck]\w*|f{_STAR}{{2,}}\w*|f-?ing|eff(?:in|ing)|feck(?:in|ing)?",
    rf"(?:bull|horse|dog|bat|ape|dip|jack|chicken)?sh(?:i+|1|{_STAR}+)t+(?!ake)\w*",
    rf"sh?{_STAR}{{2,}}\w*|[abcd]\*{{2,}}\w*|a(?:\$\$|55)\w*|d[*!1]ck\w*|cr\*p\w*",
    r"(?:god+[ -]?)?d[a*]+(?:mn+(?:ed|it|est)?|m+it)|goddam+",
    rf"b(?:i+|1|{_STAR})a?tch\w*|bastards?|c[u*]nt\w*|twats?|wank(?:ers?|ing)?|bollocks|bellends?",
    r"(?:dumb|jack|smart|fat|lazy|half-?)?(?:ass|arse)(?:es|ed|edly|holes?|hats?|wipes?)?",
    r"dick(?:heads?|wads?|ish)|cocksuck\w+|douche\w*|piss(?:ed|es|ing|y)?|crap(?:py|s|ton|load)?",
    r"wtf+|wth|stfu|gtfo|omfg|ffs|jfc|lmfao|idgaf|fml|tf|mofos?",
    r"whores?|slut\w*|\w*(?:re|lib|fuck)tard(?:s|ed)?|nigga\w*",
    *_SLURS,
)
# Each has an innocent use as well ("garbage collector"), so context decides whether it must go.
_INSULTS = (
    r"idiot\w*|moron\w*|imbecil\w*|stupid\w*|dumb(?:er|est)?|cretin\w*|(?:dim|half|nit)wits?",
    r"losers?|jerks?|clowns?|fools?|scum\w*|pricks?|dicks?|puss(?:y|ies)|tossers?|muppets?",
    r"garbage|trash|rubbish|pathetic|incompetent|brain-?dead|brainless|worthless|useless|clueless",
    r"hell|bloody|suck(?:s|ed|y)?|screw (?:you|this|that|them|it)|shut up|bs|fr[ie]+[ckg]+ing?",
)


def _whole_words(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w*])(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)


SLUR = _whole_words(_SLURS)
SWEARING = _whole_words(_SWEARING)
ABUSE = _whole_words(_SWEARING + _INSULTS)
NAME_CALLING = re.compile(rf"\b(?:you|u|ya) (?:\w+ )?{SWEARING.pattern}", re.IGNORECASE)
