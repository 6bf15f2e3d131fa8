"""The commands that read and rewrite messages."""

import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from typing import Annotated

from typer import Context, Exit, Option, Typer

from retone.cli import lexical, show
from retone.cli import options as o
from retone.cli.files import ran_on_file
from retone.emotions import EMOTIONS, parse_emotion
from retone.errors import InputError
from retone.files.job import Request
from retone.graph import Graph
from retone.pipeline.api import SHIPPED, Retone
from retone.pipeline.document import MAX_CHARACTERS, check_text
from retone.results import Rewrite

# Tracebacks would show local variables, and with them the user's text.
app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        show.write(f"retone {version('retone')}")
        raise Exit


@app.callback()
def _root(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Change how a message feels and keep what it says."""


@app.command()
def detect(
    context: Context,
    text: o.Text = None,
    json: o.Json = False,
    detector: o.Detector = None,
    device: o.Device = "cpu",
    input_file: o.Input = None,
    output: o.Output = None,
    column: o.Column = "text",
    sheet: o.Sheet = None,
    lines: o.Lines = False,
    encoding: o.Encoding = "utf-8",
    report: o.Report = None,
    ray: o.Ray = None,
    force: o.Force = False,
) -> None:
    """Score the 28 emotions and the intensity, and mark the words that carry them."""
    tone = o.tone(context)
    if ran_on_file(context, lambda texts, _: tone.detect_many(texts)):
        return
    result = tone.detect(_read(text))
    if json:
        show.as_json(result.to_dict())
    else:
        show.detection(result)
    raise Exit(int(result.status == "failed"))


@app.command()
def soften(
    context: Context,
    text: o.Text = None,
    steps: Annotated[int | None, Option(help="Go exactly this many edges down the graph.")] = None,
    json: o.Json = False,
    n: o.Count = 1,
    keep: o.Keep = None,
    graph: o.GraphName = "default",
    engine: o.EngineName = "neural",
    model: o.Model = None,
    detector: o.Detector = None,
    llm_url: o.LlmUrl = None,
    llm_model: o.LlmModel = None,
    preset: lexical.Preset = None,
    set_: lexical.Settings = None,
    vectors: lexical.VectorFile = None,
    lexicon: lexical.LexiconFile = None,
    explain: lexical.Explain = False,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    input_file: o.Input = None,
    output: o.Output = None,
    column: o.Column = "text",
    sheet: o.Sheet = None,
    lines: o.Lines = False,
    encoding: o.Encoding = "utf-8",
    report: o.Report = None,
    ray: o.Ray = None,
    force: o.Force = False,
) -> None:
    """Make an angry message civil. Calm and friendly text stays as it is."""
    tone = o.tone(context)

    def run(texts: Sequence[str], _: Request) -> Iterable[Rewrite]:
        return tone.soften_many(texts, steps=steps, keep=keep or (), n=n)

    _run(run, [Request()], context)


@app.command()
def rewrite(
    context: Context,
    text: o.Text = None,
    to: Annotated[
        list[str] | None, Option(metavar="EMOTION", help="The emotion, or all. Repeatable.")
    ] = None,
    from_: o.From = None,
    intensity: Annotated[float | None, Option(help="The level to aim at, from 0 to 1.")] = None,
    json: o.Json = False,
    n: o.Count = 1,
    keep: o.Keep = None,
    graph: o.GraphName = "default",
    engine: o.EngineName = "neural",
    model: o.Model = None,
    detector: o.Detector = None,
    llm_url: o.LlmUrl = None,
    llm_model: o.LlmModel = None,
    preset: lexical.Preset = None,
    set_: lexical.Settings = None,
    vectors: lexical.VectorFile = None,
    lexicon: lexical.LexiconFile = None,
    explain: lexical.Explain = False,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    input_file: o.Input = None,
    output: o.Output = None,
    column: o.Column = "text",
    to_column: o.ToColumn = None,
    from_column: o.FromColumn = None,
    sheet: o.Sheet = None,
    lines: o.Lines = False,
    encoding: o.Encoding = "utf-8",
    report: o.Report = None,
    ray: o.Ray = None,
    force: o.Force = False,
) -> None:
    """Say the same with another emotion."""
    if bool(to) == bool(to_column):
        raise InputError("name the target with --to, or for a file with --to-column, but not both")
    source = None if from_ is None else parse_emotion(from_)
    targets = [
        target
        for name in to or ()
        for target in (EMOTIONS if name.lower() == "all" else [parse_emotion(name)])
    ]
    requests = [Request(target, source) for target in targets] or [Request(None, source)]
    tone = o.tone(context)

    def run(texts: Sequence[str], request: Request) -> Iterable[Rewrite]:
        return tone.rewrite_many(
            texts, str(request.to), from_=request.from_, intensity=intensity, keep=keep or (), n=n
        )

    _run(run, requests, context)


@app.command()
def ladder(
    context: Context,
    text: o.Text = None,
    from_: o.From = None,
    json: o.Json = False,
    n: o.Count = 1,
    keep: o.Keep = None,
    graph: o.GraphName = "default",
    engine: o.EngineName = "neural",
    model: o.Model = None,
    detector: o.Detector = None,
    llm_url: o.LlmUrl = None,
    llm_model: o.LlmModel = None,
    preset: lexical.Preset = None,
    set_: lexical.Settings = None,
    vectors: lexical.VectorFile = None,
    lexicon: lexical.LexiconFile = None,
    explain: lexical.Explain = False,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
) -> None:
    """Show every step from the text's emotion down to neutral."""
    tone = o.tone(context)
    _finish(tone.ladder(_read(text), from_=from_, keep=keep or (), n=n), json, several=True)


@app.command("graph")
def show_graph(
    graph: o.GraphName = "default",
    json: Annotated[bool, Option("--json", help="Print it as a graph file.")] = False,
    dot: Annotated[bool, Option("--dot", help="Print it as a picture for Graphviz.")] = False,
) -> None:
    """List which emotions are one step calmer than which."""
    loaded = Graph.load(graph)
    if json:
        show.as_json(loaded.to_dict())
    else:
        show.write(show.graph_dot(loaded) if dot else show.graph_text(loaded))


@app.command()
def download(
    model: o.Model = None,
    detector: o.Detector = None,
    engine: Annotated[str, Option(help="neural or lexical.")] = "neural",
) -> None:
    """Fetch and convert the models now, or check and repair them."""
    from retone.models.folder import Manifest
    from retone.models.pretrained import folder_of, wanted
    from retone.models.store import converted

    Retone(engine, model=model)  # checks the options
    for each in wanted(lexical=engine == "lexical"):
        show.write(f"{each.kind}: {folder_of(each, repair=True)}")
    for kind in ("detector", "critic", *["rewriter"] * (engine == "neural")):
        folder = {"rewriter": model, "detector": detector}.get(kind) or SHIPPED / kind
        show.write(f"{kind}: {converted(folder, Manifest.read(folder, kind), repair=True)}")


def _run(
    run: Callable[[Sequence[str], Request], Iterable[Rewrite]],
    requests: Sequence[Request],
    context: Context,
) -> None:
    if not ran_on_file(context, run, requests):
        message = [_read(context.params["text"])]
        results = [result for request in requests for result in run(message, request)]
        _finish(results, context.params["json"], several=len(requests) > 1)


def _finish(results: Sequence[Rewrite], json: bool, *, several: bool) -> None:
    if json:
        show.as_json([result.to_dict() for result in results] if several else results[0].to_dict())
    else:
        for result in results:
            show.rewrite(result, labelled=several)
    raise Exit(int(any(result.text is None for result in results)))


def _read(text: str | None) -> str:
    try:
        if text is None or text == "-":
            with open(sys.stdin.fileno(), encoding="utf-8", newline="", closefd=False) as stdin:
                text = stdin.read(MAX_CHARACTERS + 1)
        text.encode()
    except UnicodeError:
        raise InputError("the text is not valid UTF-8") from None
    return check_text(text)
