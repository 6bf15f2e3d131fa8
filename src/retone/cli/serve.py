"""The `serve` command."""

from typing import Annotated

from typer import Context, Option

from retone.cli import lexical
from retone.cli import options as o

# How many short requests are rewritten at once. More would only take more memory.
_AT_ONCE = {"neural": 32, "llm": 8, "lexical": 1}


def serve(
    context: Context,
    host: Annotated[
        str, Option(help="Any address but loopback needs a key in RETONE_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name that a proxy passes on. Repeatable.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A site whose pages may call. Repeatable.")
    ] = None,
    queue: Annotated[int, Option(min=1, help="How many requests may wait in a lane.")] = 64,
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
    seed: o.Seed = 0,
    device: o.Device = "cpu",
) -> None:
    """Serve the HTTP API and the editor."""
    from retone.server import run
    from retone.server.lanes import Lanes

    tone = o.tone(context)
    lanes = Lanes(queue, rewrites=_AT_ONCE[engine])
    run.serve(tone, lanes, host, port, allow_host or (), allow_origin or ())
