"""`retone train`: rebuilds each model from the corpus and the public data."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from retone.cli.options import Data

app = Typer(no_args_is_help=True, help="Train a model. The same command resumes after a kill.")

Corpus = Annotated[Path, Option(exists=True, file_okay=False, help="The project's corpus.")]
Output = Annotated[Path, Option(help="A new folder for the model.")]
Epochs = Annotated[float, Option(min=0.001)]
BatchSize = Annotated[int, Option(min=1)]
StartFrom = Annotated[Path | None, Option(help="A trained model to go on from.")]

Base = Annotated[str | None, Option(help="Another BART model, by hub name or folder.")]

_CORPUS = Path("corpus")


@app.command()
def rewriter(
    data: Data,
    output: Output,
    corpus: Corpus = _CORPUS,
    base: Base = None,
    share: Annotated[float, Option(min=0, max=1, help="How much of the corpus to use.")] = 1,
    epochs: Epochs = 2,
    batch_size: BatchSize = 128,
    start_from: StartFrom = None,
    seed: int = 0,
) -> None:
    """Train the model that proposes rewrites."""
    from retone.training.loop import BART, Settings, pinned
    from retone.training.rewriter import train_rewriter

    settings = Settings(output, epochs, batch_size, seed=seed, start_from=start_from)
    train_rewriter(corpus, data, settings, pinned(base) if base else BART, share)


@app.command()
def preferences(
    data: Data,
    output: Output,
    start_from: Annotated[Path, Option(help="A trained rewriter.")],
    corpus: Corpus = _CORPUS,
    epochs: Epochs = 1,
    batch_size: BatchSize = 48,
    seed: int = 0,
) -> None:
    """Teach a rewriter to prefer its usable candidates to its faulty ones."""
    from retone.training.loop import Settings
    from retone.training.preferences import LEARNING_RATE, train_preferences

    settings = Settings(output, epochs, batch_size, LEARNING_RATE, seed=seed)
    train_preferences(corpus, data, start_from, settings)


@app.command()
def detector(
    data: Data,
    output: Output,
    corpus: Corpus = _CORPUS,
    epochs: Epochs = 3,
    batch_size: BatchSize = 128,
    start_from: StartFrom = None,
    seed: int = 0,
) -> None:
    """Train the model that reads emotion, intensity, hostility and danger."""
    from retone.training.detector import train_detector
    from retone.training.loop import Settings

    train_detector(
        corpus, data, Settings(output, epochs, batch_size, seed=seed, start_from=start_from)
    )


@app.command()
def critic(
    data: Data,
    output: Output,
    corpus: Corpus = _CORPUS,
    epochs: Epochs = 3,
    batch_size: BatchSize = 128,
    start_from: StartFrom = None,
    seed: int = 0,
) -> None:
    """Train the model that ranks and refuses candidates."""
    from retone.training.critic import LEARNING_RATE, train_critic
    from retone.training.loop import Settings

    settings = Settings(output, epochs, batch_size, LEARNING_RATE, seed=seed, start_from=start_from)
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
