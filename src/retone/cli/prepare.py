"""`retone train prepare`: Xie's recipe for training pairs."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from retone.cli import options as o
from retone.cli.show import write
from retone.errors import InputError
from retone.graph import Graph
from retone.pipeline.api import SHIPPED

Threshold = Annotated[float, Option(min=0, max=1, help="A label's score must be above this.")]
Pwi = Annotated[float, Option(min=0, max=1, help="The least PWI score, for tweets that have one.")]


def prepare(
    corpora: Annotated[
        list[Path], Argument(exists=True, help="PAWS, MRPC, Quora, Twitter URL, or two columns.")
    ],
    output: Annotated[Path, Option(help="A new folder for the pairs and the report.")],
    labeller: Annotated[
        Path | None, Option(metavar="DIR", help="A detector or judge, if not the shipped detector.")
    ] = None,
    threshold: Threshold = 0.5,
    pwi: Pwi = 0.825,
    graph: Annotated[
        str | None, Option(metavar="FILE", help="Keep only this graph's edges; or default or xie.")
    ] = None,
    test_share: Annotated[float, Option(min=0, max=1)] = 0.25,
    sample: Annotated[int | None, Option(min=1, help="Label only this many paraphrases.")] = None,
    encoding: o.Encoding = "utf-8",
    seed: int = 0,
) -> None:
    """Label paraphrases, and keep the pairs whose emotion changes."""
    from retone.evaluation.runs import write_rows
    from retone.training import prepare as recipe
    from retone.training.funnel import Funnel
    from retone.training.heatmap import draw_transitions
    from retone.training.labeller import Labeller
    from retone.training.paraphrases import read_paraphrases

    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} holds other files: name a new folder")
    edges = Graph.load(graph) if graph else None
    model = Labeller(labeller or SHIPPED / "detector", threshold)
    read = [pair for path in corpora for pair in read_paraphrases(path, pwi, encoding)]
    funnel = Funnel(len(read))
    paraphrases = recipe.distinct_paraphrases(read, funnel, sample, seed)
    pairs = recipe.transitions(paraphrases, model, funnel)
    if edges:
        pairs = funnel.drop("off the graph", pairs, lambda p: not recipe.is_on_graph(p, edges))
    if not pairs:
        raise InputError(f"nothing to train on: {funnel}")

    test = recipe.held_out(pairs, paraphrases, test_share, seed)
    output.mkdir(parents=True, exist_ok=True)
    write_rows(output / "train.jsonl", (pair.to_dict() for pair in pairs if pair not in test))
    write_rows(output / "test.jsonl", (pair.to_dict() for pair in pairs if pair in test))
    draw_transitions(pairs, output / "transitions.png")
    parts = {"train": len(pairs) - len(test), "test": len(test)}
    report = json.dumps({"format": 1, **asdict(funnel), **parts}, indent=2)
    (output / "report.json").write_text(report + "\n", encoding="utf-8")
    write(f"{funnel}\n{parts['train']:,} to train on and {len(test):,} to test on, in {output}")
