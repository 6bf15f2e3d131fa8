"""What the paper gives to readers: the tuples of its Figure 4, and the cases of Tables 1 and 2."""

from collections.abc import Mapping
from itertools import islice

from retone.emotions import EKMAN
from retone.engines.base import Goal
from retone.evaluation.helbig.lab import PAPER, Lab
from retone.evaluation.helbig.tradeoff import target_of
from retone.evaluation.runs import Row, write_rows
from retone.evaluation.tables import markdown
from retone.pipeline.api import Retone
from retone.text.passage import Passage
from retone.text.protected import protected_spans
from retone.text.split import split

_EFFORT = 16
_CASES = {
    "surprises are great when the person is surprised !": ["sadness"],
    "love watching my daughter be so excited around christmas": ["anger"],
    "I am happy": list(EKMAN),
    "I am sad": list(EKMAN),
    "Tears are running over my face": list(EKMAN),
    "I was trembling": list(EKMAN),
    "My son was standing close to the street": list(EKMAN),
    "My grandmother died": list(EKMAN),
}


def study(lab: Lab, count: int) -> str:
    """Writes a run for each of the paper's systems. Only at-in has the fluency term, as there."""
    recipes = {
        name: lab.system(name, similarity=1, fluency=int(name == "at-in"), effort=_EFFORT)
        for name in PAPER
    }

    def run(tweet: str) -> list[Row]:
        passage, target = Passage.whole(tweet), target_of(lab, tweet)
        found = {name: r.best(passage.text, Goal("", target)) for name, r in recipes.items()}
        return [
            {"system": name, "to": target, "rewrite": best and passage.reveal(best.text)}
            for name, best in found.items()
        ]

    single = (
        t for t in lab.tweets if sum(len(p.sentences) for p in split(t, protected_spans(t))) == 1
    )
    rows = lab.record("study", list(islice(single, count)), run)
    for name in PAPER:
        write_rows(lab.output / f"{name}.jsonl", (row for row in rows if row["system"] == name))
    return f"The runs for `retone eval bws` are in {lab.output}: {', '.join(PAPER)}"


def cases(lab: Lab, engines: Mapping[str, Retone]) -> str:
    """at-in runs as in the paper, and the engines with retone's checks."""
    at_in = lab.system("at-in", similarity=1, fluency=1, effort=2 * _EFFORT)

    def run(text: str) -> list[Row]:
        rows = []
        for target in _CASES[text]:
            best = at_in.best(text, Goal("", target))
            results = {name: tone.rewrite(text, target) for name, tone in engines.items()}
            shown = {
                name: result.text if result.status == "rewritten" else f"*{result.status}*"
                for name, result in results.items()
            }
            rows.append({"to": target, "at-in": best.text if best else "*failed*", **shown})
        return rows

    rows = lab.record("-".join(["cases", *engines]), list(_CASES), run)
    columns = ["source", "to", "at-in", *engines]
    return markdown(columns, ([row[column] for column in columns] for row in rows))
