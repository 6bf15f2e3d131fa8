"""Fills masked names and groups at random, which teaches that they do not change a label."""

import random
import re
from collections.abc import Mapping, Sequence

_NAMES = """Aisha Alex Andre Ben Carlos Chen Dave Deshawn Dmitri Elena Emma Fatima Greg Hana Ivan
Jamal Jess José Karen Kwame Lakisha Liam Maria McKenna Mike Mohammed Nguyen O'Brien Olu Priya
Rachel Raj Sam Sarah Siobhan Smith Tom Wei Yusuf Zoë""".split()  # noqa: SIM905
_FAITHS = ("Buddhist", "Catholic", "Christian", "Hindu", "Jewish", "Mormon", "Muslim", "Sikh")
_KINDS = (
    *_FAITHS,
    *("African", "Arab", "Asian", "Chinese", "Indian", "Irish", "Mexican", "Polish", "Roma"),
    *("black", "brown", "white", "foreign", "immigrant", "female", "male"),
    *("gay", "lesbian", "queer", "trans", "autistic", "disabled", "elderly"),
)
_GROUPS = (
    *("Catholics", "Christians", "Hindus", "Jews", "Muslims", "atheists", "women", "men"),
    *("Africans", "Arabs", "Asians", "Indians", "Latinos", "Mexicans", "Russians", "Pakistanis"),
    *("blacks", "whites", "foreigners", "immigrants", "migrants", "refugees", "gays", "lesbians"),
    *(f"{kind} people" for kind in ("black", "white", "Chinese", "gay", "trans", "disabled")),
)


def with_names(text: str, seed: object) -> str:
    """The masks of GoEmotions."""
    return _filled(text, seed, {"NAME": _NAMES, "RELIGION": _FAITHS})


def with_groups(text: str, seed: object) -> str:
    """The masks of the corpus's own texts, in which a group is often typed in lower case."""
    groups, kinds = ([*words, *map(str.lower, words)] for words in (_GROUPS, _KINDS))
    return _filled(text, seed, {"GROUP": groups, "KIND": kinds})


def _filled(text: str, seed: object, fillers: Mapping[str, Sequence[str]]) -> str:
    rng = random.Random(str(seed))
    return re.sub(rf"\[({'|'.join(fillers)})\]", lambda mask: rng.choice(fillers[mask[1]]), text)
