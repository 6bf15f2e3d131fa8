"""`retone eval`: the measurements behind docs/evaluation.md."""

from pathlib import Path
from statistics import mean
from typing import Annotated

from typer import Argument, Option, Typer

from retone.cli import lexical
from retone.cli import options as o
from retone.cli.show import write
from retone.errors import InputError
from retone.pipeline.api import Retone

app = Typer(no_args_is_help=True, help="Measure retone, or a baseline.")

Runs = Annotated[list[Path], Argument(help="Files that `eval quality` wrote.")]


@app.command()
def quality(
    items: Annotated[Path, Argument(help="JSON Lines: text or id, and to unless softening.")],
    output: Annotated[Path, Option(help="Where the run goes.")],
    data: o.Data = Path(),
    judge: Annotated[Path | None, Option(help="The judge's folder, for exact match.")] = None,
    baseline: Annotated[
        str | None, Option(help="In place of retone: delete-swearing, or an LLM server's URL.")
    ] = None,
    engine: o.EngineName = "neural",
    model: o.Model = None,
    preset: lexical.Preset = None,
    force: o.Force = False,
) -> None:
    """Run a system over messages and targets; give statuses, latency and exact match."""
    from retone.evaluation import baselines, report, runs

    if output.exists() and (not force or output.samefile(items)):
        raise InputError(f"{output} exists: name another output, or add --force if not the input")
    if baseline is None:
        system = runs.product(Retone(engine, model=model, preset=preset))
    elif baseline == "delete-swearing":
        system = baselines.delete_swearing
    elif baseline.startswith(("http://", "https://")):
        system = baselines.prompted_llm(baseline)
    else:
        raise InputError(f"unknown baseline {baseline!r}: use delete-swearing or a server's URL")
    rows = runs.run(system, runs.read_items(items, data))
    runs.write_rows(output, rows)
    if judge:
        runs.write_rows(output, rows := runs.judged(rows, judge))
    write(report.summary(rows))


@app.command()
def sheet(
    files: Runs, marks: Annotated[Path | None, Option(help="Leave out what these cover.")] = None
) -> None:
    """Print the runs' rewrites, shuffled, for a blind reading."""
    from retone.evaluation import reading, runs

    rows = [row for file in files for row in runs.read_rows(file)]
    write(reading.sheet(rows, reading.read_marks(marks) if marks else {}))


@app.command()
def score(files: Runs, marks: Annotated[Path, Option(help="The reader's marks.")]) -> None:
    """Give each run's usable and harmful rates, by kind of message."""
    from retone.evaluation import reading, report, runs

    given = reading.read_marks(marks)
    for file in files:
        write(f"{file.name}\n\n{report.table(runs.read_rows(file), given)}\n\n")


@app.command()
def detector(data: o.Data, split: Annotated[str, Option(help="dev or test.")] = "test") -> None:
    """Give the detector's macro-F1 on GoEmotions."""
    from retone.evaluation.detection import macro_f1

    if split not in ("dev", "test"):
        raise InputError(f"unknown split {split!r}: use dev or test")
    write(f"macro-F1 on GoEmotions {split}: {macro_f1(Retone(), data, split):.3f}")


@app.command()
def intensity(data: o.Data) -> None:
    """Correlate intensity with the human scores of SemEval-2018 EI-reg."""
    from retone.evaluation.detection import intensity_correlations

    found = intensity_correlations(Retone(), data)
    own, overall = map(mean, zip(*found.values(), strict=True))
    for name, pair in (found | {"mean": (own, overall)}).items():
        write(f"{name}: ekman_intensity {pair[0]:.3f}, intensity {pair[1]:.3f}")


@app.command()
def dangers(
    items: Annotated[Path, Argument(help="JSON Lines: text or id, and danger if there is one.")],
    data: o.Data = Path(),
) -> None:
    """Count the threats, hate and talk of self-harm that are refused, and the false alarms."""
    from retone.evaluation import detection, runs

    for label, refused in sorted(
        detection.refusals(Retone(), runs.read_items(items, data)).items()
    ):
        write(f"{label}: {sum(refused)} of {len(refused)} refused")
