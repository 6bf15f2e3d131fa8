"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from retone.cli.lexical import engine_arguments
from retone.pipeline.api import Retone

_FILES, _ENGINE = "Files", "Engine"

Text = Annotated[
    str | None, Argument(help="The message; - or nothing reads standard input.", show_default=False)
]
Json = Annotated[bool, Option("--json", help="Print the whole result as JSON.")]
Count = Annotated[int, Option("-n", help="How many rewrites to find, the best included.")]
Keep = Annotated[
    list[str] | None, Option(metavar="TERM", help="A term that must stay. Repeatable.")
]
From = Annotated[
    str | None, Option("--from", metavar="EMOTION", help="The text's emotion, if not detected.")
]
GraphName = Annotated[
    str, Option("--graph", metavar="FILE", help="A graph file, or default or xie.")
]

EngineName = Annotated[
    str, Option(help="What proposes: neural, lexical or llm.", rich_help_panel=_ENGINE)
]
Model = Annotated[
    Path | None, Option(metavar="DIR", help="A model that you trained.", rich_help_panel=_ENGINE)
]
Detector = Annotated[
    Path | None, Option(metavar="DIR", help="A detector that you trained.", rich_help_panel=_ENGINE)
]
LlmUrl = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="An OpenAI-compatible API, with its /v1. Its key goes in RETONE_LLM_KEY.",
        rich_help_panel=_ENGINE,
    ),
]
LlmModel = Annotated[
    str | None, Option(metavar="NAME", help="The model to ask there.", rich_help_panel=_ENGINE)
]
Seed = Annotated[int, Option(help="For engines that sample.", rich_help_panel=_ENGINE)]
Device = Annotated[str, Option(help="cpu or cuda.", rich_help_panel=_ENGINE)]

Input = Annotated[
    Path | None,
    Option("--input", help="CSV, TSV, JSON Lines, Parquet, xlsx or text.", rich_help_panel=_FILES),
]
Output = Annotated[Path | None, Option(help="Where the results go.", rich_help_panel=_FILES)]
Column = Annotated[str, Option(help="The field that holds the text.", rich_help_panel=_FILES)]
ToColumn = Annotated[str | None, Option(help="A field of target emotions.", rich_help_panel=_FILES)]
FromColumn = Annotated[
    str | None, Option(help="A field of source emotions.", rich_help_panel=_FILES)
]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.", rich_help_panel=_FILES)]
Lines = Annotated[
    bool, Option("--lines", help="A text file has one message a line.", rich_help_panel=_FILES)
]
Encoding = Annotated[str, Option(help="The input's, such as cp1252.", rich_help_panel=_FILES)]
Report = Annotated[
    Path | None, Option(help="Also write a summary as an HTML page.", rich_help_panel=_FILES)
]
Ray = Annotated[
    str | None,
    Option(metavar="[ADDRESS]", help="Run on Ray, here or at ADDRESS.", rich_help_panel=_FILES),
]
Force = Annotated[bool, Option("--force", help="Replace the output.", rich_help_panel=_FILES)]

Data = Annotated[
    Path, Option(exists=True, file_okay=False, help="The public data sets; see docs/models.md.")
]


def tone(context: Context) -> Retone:
    """The `Retone` that a command's options describe."""
    names = ("engine", "model", "detector", "graph", "seed", "device", "llm_url", "llm_model")
    given = {name: context.params[name] for name in names if name in context.params}
    return Retone(**given, **engine_arguments(context.params))
