"""`retone eval xie`: the experiments of Xie (2022)."""

from pathlib import Path
from typing import Annotated

from typer import Option

from retone.cli import options as o
from retone.cli.prepare import Pwi, Threshold
from retone.cli.show import write


def xie(
    data: Annotated[
        Path, Option(exists=True, file_okay=False, help="The paraphrase corpora; see docs/xie.md.")
    ],
    output: Annotated[Path, Option(help="The run's folder. The same command goes on in it.")],
    judge: Annotated[Path, Option(help="Labels the pairs, and the outputs.")] = Path(
        "evaluation/judge"
    ),
    only: Annotated[
        list[str] | None, Option(metavar="CELL", help="Such as 'regular/*'. Repeatable.")
    ] = None,
    sample: Annotated[
        list[str] | None, Option(metavar="CORPUS=N", help="Such as quora=5000. Repeatable.")
    ] = None,
    base: Annotated[str, Option(help="A T5 model, by hub name or folder.")] = "google-t5/t5-base",
    lora: Annotated[bool, Option("--lora", help="LoRA, in place of full fine-tuning.")] = False,
    epochs: Annotated[float, Option(min=0.001)] = 3,
    threshold: Threshold = 0.5,
    pwi: Pwi = 0.825,
    seed: o.Seed = 0,
) -> None:
    """Fine-tune T5 and measure it, over the grid of Xie's Tables 2 to 5."""
    from retone.evaluation.xie.cells import chosen_cells
    from retone.evaluation.xie.data import parse_samples, read_corpora

    cells, samples = chosen_cells(only), parse_samples(sample or ())
    corpora = read_corpora(data, samples, pwi, seed)

    from retone.evaluation.xie.grid import Recipe, run_grid

    write(run_grid(corpora, cells, Recipe(base, not lora, epochs, seed), judge, threshold, output))
