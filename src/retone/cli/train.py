"""`retone train`: rebuilds each model from the corpus, or teaches it a user's own file."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from retone.cli import options as o
from retone.cli.options import Data
from retone.errors import InputError

app = Typer(no_args_is_help=True, help="Train a model. The same command resumes after a kill.")

Corpus = Annotated[Path, Option(exists=True, file_okay=False, help="The project's corpus.")]
Output = Annotated[Path, Option(help="A new folder for the model.")]
Epochs = Annotated[float, Option(min=0.001)]
BatchSize = Annotated[int, Option(min=1)]
StartFrom = Annotated[Path | None, Option(help="A trained model to go on from.")]

Base = Annotated[str | None, Option(help="A BART or T5 model, by hub name or folder.")]
MaybeData = Annotated[
    Path | None, Option(exists=True, file_okay=False, help="To rebuild: the public data sets.")
]
MaybeCorpus = Annotated[Path, Option(help="To rebuild: the project's corpus.")]
MaybeEpochs = Annotated[float | None, Option(min=0.001)]
MaybeBatchSize = Annotated[int | None, Option(min=1)]
LearningRate = Annotated[float | None, Option(min=1e-9)]
TopLayers = Annotated[int | None, Option(min=1, help="Train only these, which is quicker.")]

_CORPUS = Path("corpus")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _data_alone(data: Path | None, corpus: Path, own: Path | None, option: str) -> Path:
    if own or not data:
        raise InputError(f"give either {option} FILE, or --data to rebuild from the corpus")
    if not corpus.is_dir():
        raise InputError(f"the corpus {corpus} is not a folder")
    return data


@app.command()
def rewriter(
    output: Output,
    pairs: Annotated[
        Path | None, Option(metavar="FILE", help="Your rows of source and target.")
    ] = None,
    data: MaybeData = None,
    corpus: MaybeCorpus = _CORPUS,
    base: Base = None,
    full: Annotated[bool, Option("--full", help="Train every weight, not LoRA.")] = False,
    share: Annotated[float, Option(min=0, max=1, help="How much of the corpus to use.")] = 1,
    epochs: MaybeEpochs = None,
    batch_size: MaybeBatchSize = None,
    learning_rate: LearningRate = None,
    start_from: StartFrom = None,
    encoding: o.Encoding = "utf-8",
    seed: int = 0,
) -> None:
    """Train the model that proposes rewrites."""
    chosen = _given(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
    if (full and not pairs) or (pairs and share < 1):
        raise InputError("--full goes with --pairs, and --share with --data")
    if pairs and not data:
        from retone.training.own_pairs import train_on_pairs

        train_on_pairs(pairs, output, base, start_from, encoding, full=full, seed=seed, **chosen)
        return
    data = _data_alone(data, corpus, pairs, "--pairs")

    from retone.training.loop import BART, Settings, pinned
    from retone.training.rewriter import train_rewriter

    settings = Settings(output, seed=seed, start_from=start_from, **chosen)
    train_rewriter(corpus, data, settings, pinned(base) if base else BART, share)


@app.command()
def preferences(
    data: Data,
    output: Output,
    start_from: Annotated[Path, Option(help="A trained rewriter.")],
    corpus: Corpus = _CORPUS,
    epochs: Epochs = 1,
    batch_size: BatchSize = 48,
    top_layers: TopLayers = None,
    seed: int = 0,
) -> None:
    """Teach a rewriter to prefer its usable candidates to its faulty ones."""
    from retone.training.loop import Settings
    from retone.training.preferences import LEARNING_RATE, train_preferences

    settings = Settings(output, epochs, batch_size, LEARNING_RATE, seed=seed, top_layers=top_layers)
    train_preferences(corpus, data, start_from, settings)


@app.command()
def detector(
    output: Output,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Your rows of text and label.")
    ] = None,
    data: MaybeData = None,
    corpus: MaybeCorpus = _CORPUS,
    epochs: MaybeEpochs = None,
    batch_size: MaybeBatchSize = None,
    learning_rate: LearningRate = None,
    start_from: StartFrom = None,
    encoding: o.Encoding = "utf-8",
    top_layers: TopLayers = None,
    seed: int = 0,
) -> None:
    """Train the model that reads emotion, intensity, hostility and danger."""
    chosen = _given(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
    if labels and top_layers:
        raise InputError("--top-layers goes with --data: --labels trains no layer")
    if labels and not data:
        from retone.training.own_labels import train_on_labels

        train_on_labels(labels, output, start_from, encoding, seed=seed, **chosen)
        return
    data = _data_alone(data, corpus, labels, "--labels")

    from retone.training.detector import train_detector
    from retone.training.loop import Settings

    chosen = {"epochs": 3, "top_layers": top_layers} | chosen
    train_detector(corpus, data, Settings(output, seed=seed, start_from=start_from, **chosen))


@app.command()
def critic(
    data: Data,
    output: Output,
    corpus: Corpus = _CORPUS,
    epochs: Epochs = 3,
    batch_size: BatchSize = 128,
    start_from: StartFrom = None,
    top_layers: TopLayers = None,
    seed: int = 0,
) -> None:
    """Train the model that ranks and refuses candidates."""
    from retone.training.critic import LEARNING_RATE, train_critic
    from retone.training.loop import Settings

    settings = Settings(
        output,
        epochs,
        batch_size,
        LEARNING_RATE,
        seed=seed,
        start_from=start_from,
        top_layers=top_layers,
    )
    train_critic(corpus, data, settings)


@app.command()
def judge(
    data: Data, output: Output, epochs: Epochs = 4, batch_size: BatchSize = 128, seed: int = 0
) -> None:
    """Train the independent classifier that `retone eval` measures with."""
    from retone.training.detector import train_judge
    from retone.training.loop import Settings

    train_judge(data, Settings(output, epochs, batch_size, seed=seed))


@app.command()
def thresholds(data: Data, model: Annotated[Path, Option(help="A trained detector.")]) -> None:
    """Tune a detector's threshold for each emotion, on GoEmotions dev."""
    from retone.training.thresholds import tune_thresholds

    tune_thresholds(model, data)
