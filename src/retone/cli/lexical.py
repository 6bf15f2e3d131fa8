"""The lexical engine's options, and what `--explain` prints."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.console import Console
from typer import Option

from retone.cli.show import printable
from retone.errors import InputError
from retone.lexical.options import NAMES

if TYPE_CHECKING:
    from retone.engines.lexical import Explanation

_PANEL = "Lexical engine"
_SUBSTITUTES_SHOWN, _CANDIDATES_SHOWN = 8, 10

Preset = Annotated[str | None, Option(help=f"{', '.join(NAMES)}.", rich_help_panel=_PANEL)]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="k, p, q, u, v, effort, models or a weight. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
VectorFile = Annotated[
    Path | None, Option(help="Word vectors, as GloVe or word2vec text.", rich_help_panel=_PANEL)
]
LexiconFile = Annotated[
    Path | None, Option(help="Emotion words, in the NRC format.", rich_help_panel=_PANEL)
]
Explain = Annotated[
    bool, Option("--explain", help="Show the search on standard error.", rich_help_panel=_PANEL)
]


def engine_arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `Retone`'s arguments that are for the lexical engine."""
    if options.get("explain") and options.get("input_file"):
        raise InputError("--explain is for one text, not for a file")
    return {
        **{name: options.get(name) for name in ("preset", "vectors", "lexicon")},
        "settings": dict(pair.partition("=")[::2] for pair in options.get("set_") or ()),
        "explain": _show if options.get("explain") else None,
    }


def _show(explanation: "Explanation") -> None:
    problem, lines = explanation.problem, []
    sentence = problem.sentence

    def old(slot: tuple[int, int]) -> str:
        return sentence.written(slot) or ("(start)" if slot[0] == 0 else "(end)")

    if explanation.round == 1:
        weighed = zip(sentence.words, problem.weights, strict=True)
        lines += [f"to {problem.goal.target}: {sentence.text}"]
        lines += ["attention: " + "  ".join(f"{word} {weight:.2f}" for word, weight in weighed)]
        for slot, changes in problem.changes.items():
            shown = " | ".join(
                change.text or "(nothing)" for change in changes[:_SUBSTITUTES_SHOWN]
            )
            more = f" | … {len(changes)} in all" if len(changes) > _SUBSTITUTES_SHOWN else ""
            lines += [f"  {old(slot)} → {shown}{more}"]
    terms = list(problem.objective.weights)
    lines += ["  ".join(["value", *terms]) if explanation.candidates else "no candidates"]
    for scored in explanation.candidates[:_CANDIDATES_SHOWN]:
        cells = (f"{scored.terms[term]:{len(term)}.2f}" for term in terms)
        row = "  ".join([f"{scored.value:5.2f}", *cells])
        lines += [f"{row}  {scored.text}"]
        lines += [
            f"{'':{len(row)}}    {old(c.slot)} → {c.text or '(nothing)'}: {c.reason}"
            for c in scored.changes
        ]
    Console(stderr=True, soft_wrap=True).print(printable("\n".join(lines)))
