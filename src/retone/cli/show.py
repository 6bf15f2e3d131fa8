"""Prints results: plain in a pipe, in colour on a terminal."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from rich.console import Console
from rich.text import Text

from retone.emotions import EMOTIONS, NEUTRAL
from retone.graph import Graph
from retone.results import Detection, Rewrite
from retone.text.edits import Edit

_BAR_WIDTH = 20
# A terminal would obey these, and a message may come from anyone.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def write(text: str) -> None:
    """Bytes, so that no platform translates the line ends."""
    sys.stdout.buffer.write(text.encode() + (b"" if text.endswith("\n") else b"\n"))
    sys.stdout.buffer.flush()


def as_json(value: object) -> None:
    write(json.dumps(value, ensure_ascii=False))


def rewrite(result: Rewrite, *, labelled: bool = False) -> None:
    """Standard output gets a text only when it is safe to pass on."""
    notes = Console(stderr=True, soft_wrap=True)
    label = f"{result.target_emotion}: " if labelled else ""
    if result.text is None:
        notes.print(Text(f"retone: {label}{result.status} ({result.reason_code}): {result.reason}"))
        if result.draft is not None:
            notes.print(printable(f"draft: {result.draft}"))
    elif not sys.stdout.isatty():
        for text in (result.text, *(other.text for other in result.alternatives)):
            write(label + text)
    else:
        Console(soft_wrap=True).print(Text(label, "bold") + printable(result.text))
        _explain(result, notes)
    if result.flags:
        notes.print(Text(f"retone: flags: {', '.join(result.flags)}"))


def _explain(result: Rewrite, notes: Console) -> None:
    if result.status == "unchanged" or result.scores is None:
        notes.print(Text(f"unchanged: {result.reason}", "dim"))
        return
    notes.print(Text(f"\n{result.source_emotion} → {result.emotion}", "dim"))
    notes.print(_edited(result.source, result.edits))
    _bars(asdict(result.scores), notes)
    for other in result.alternatives:
        notes.print(Text("or: ", "dim") + printable(other.text))


def _edited(source: str, edits: Sequence[Edit]) -> Text:
    shown, position = Text(), 0
    for edit in edits:
        shown += printable(source[position : edit.start])
        shown += printable(source[edit.start : edit.end], "red strike")
        shown += printable(edit.text, "green underline")
        position = edit.end
    return shown + printable(source[position:])


def detection(result: Detection) -> None:
    if result.status == "failed":
        print(f"retone: failed ({result.reason_code}): {result.reason}", file=sys.stderr)
    elif not sys.stdout.isatty():
        write(str(result.emotion))
    else:
        console, text = Console(soft_wrap=True), printable(result.source)
        for span in result.spans:
            text.stylize("bold underline yellow", span.start, span.end)
        console.print(text)
        likeliest = dict(list(result.scores.items())[:5])
        _bars(likeliest | {"(intensity)": result.intensity or 0}, console)
    if result.flags:
        print(f"retone: flags: {', '.join(result.flags)}", file=sys.stderr)


def _bars(scores: Mapping[str, float], console: Console) -> None:
    for name, score in scores.items():
        full = round(score * _BAR_WIDTH)
        bar = ("█" * full, "cyan"), ("░" * (_BAR_WIDTH - full), "dim")
        console.print(Text.assemble(f"{name:>14} ", *bar, f" {score:.2f}"))


def printable(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub("\ufffd", text.replace("\r\n", " \n")), style)


def graph_text(graph: Graph) -> str:
    emotions = (emotion for emotion in EMOTIONS if emotion != NEUTRAL)
    return "\n".join(f"{name:>14} > {', '.join(graph.calmer(name))}" for name in emotions)


def graph_dot(graph: Graph) -> str:
    """Edges to neutral are drawn only where no other edge leaves."""
    lines = ["digraph retone {", "  node [shape=box, style=rounded, fontname=Helvetica]"]
    for index, (name, members) in enumerate(graph.clusters.items()):
        lines.append(
            f"  subgraph cluster_{index} {{ label={json.dumps(name)} {' '.join(members)} }}"
        )
    for name in EMOTIONS:
        lines += [f"  {name} -> {low}" for low in graph.edges.get(name) or graph.calmer(name)]
    return "\n".join([*lines, "}"])
