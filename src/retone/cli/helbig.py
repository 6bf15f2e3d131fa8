"""The `train` and `eval` commands that belong to the lexical engine."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from retone.cli import lexical
from retone.cli import options as o
from retone.cli.show import write
from retone.cli.train import Corpus, Output
from retone.errors import InputError
from retone.pipeline.api import Retone

training, evaluation = Typer(), Typer()

_PARTS = ("transfer", "tradeoff", "study", "cases")


@training.command()
def classifier(
    output: Output,
    labelled: Annotated[
        Path | None, Argument(help="CSV, TSV or JSON Lines, with text and label.")
    ] = None,
    data: Annotated[
        Path | None, Option(help="In place of a file: the public data, as for the shipped one.")
    ] = None,
    corpus: Annotated[Path, Option(help="With --data, the project's corpus.")] = Path("corpus"),
    vectors: lexical.VectorFile = None,
    epochs: Annotated[int, Option(min=1)] = 8,
    encoding: o.Encoding = "utf-8",
    seed: int = 0,
) -> None:
    """Train the BiLSTM that the lexical presets select and score with."""
    from retone.training.bilstm import train_bilstm
    from retone.training.labelled import public_examples, read_labelled

    if labelled and not data:
        examples = read_labelled(labelled, encoding)
    elif data and not labelled:
        examples = public_examples(data, corpus)
    else:
        raise InputError("give a labelled file or --data, but not both")
    train_bilstm(examples, output, epochs, vectors, seed)


@training.command()
def phrases(data: o.Data, output: Output, corpus: Corpus = Path("corpus")) -> None:
    """Count the corpus's short changes, which the lexical engine offers."""
    from retone.training.corpus import read_sets
    from retone.training.phrases import train_phrases

    train_phrases(read_sets(corpus, data), output)


@evaluation.command()
def helbig(
    tec: Annotated[Path, Option(help="The Twitter Emotion Corpus.")],
    nrc: Annotated[Path, Option(help="The NRC Emotion Lexicon, word level.")],
    output: Annotated[Path, Option(help="A folder for results; a run resumes.")] = Path("helbig"),
    part: Annotated[list[str] | None, Option(help=f"Only {', '.join(_PARTS)}. Repeatable.")] = None,
    tweets: Annotated[int, Option(min=1, help="For transfer.")] = 1000,
    held_out: Annotated[int, Option(min=0, help="For transfer: unseen tweets.")] = 200,
    sample: Annotated[int, Option(min=1, help="Tweets for tradeoff and study.")] = 100,
    vectors: lexical.VectorFile = None,
    llm_url: o.LlmUrl = None,
    llm_model: o.LlmModel = None,
) -> None:
    """Repeat the experiments of Helbig et al. (2020), with retone's checks off."""
    if unknown := set(part or ()) - set(_PARTS):
        raise InputError(f"unknown part {min(unknown)!r}: use {', '.join(_PARTS)}")
    engines = {name: Retone(name) for name in ("lexical", "neural")}
    if llm_url or llm_model:
        engines["llm"] = Retone("llm", llm_url=llm_url, llm_model=llm_model)

    from retone.evaluation.helbig import lab, study, tradeoff, transfer

    shared = lab.Lab(tec, nrc, output, vectors)
    parts = {
        "transfer": lambda: transfer.transfer(shared, tweets, held_out),
        "tradeoff": lambda: tradeoff.tradeoff(shared, sample),
        "study": lambda: study.study(shared, sample),
        "cases": lambda: study.cases(shared, engines),
    }
    for name in part or _PARTS:
        write(f"{parts[name]()}\n\n")


@evaluation.command()
def bws(
    files: Annotated[list[Path], Argument(help="Runs over the same messages, one a system.")],
    question: Annotated[str, Option(help="emotion or similarity.")],
    answers: Annotated[
        list[Path] | None, Option(help="A reader's answers, to score. Repeatable.")
    ] = None,
) -> None:
    """Best-worst scaling: print a blind sheet, or with --answers the scores and agreement."""
    from retone.evaluation import bws, runs

    names = [file.stem for file in files]
    if len(set(names)) < len(names):
        names = list(map(str, files))
    items = bws.tuples(dict(zip(names, map(runs.read_rows, files), strict=True)), question)
    write(bws.report(items, answers) if answers else bws.sheet(items, question))
