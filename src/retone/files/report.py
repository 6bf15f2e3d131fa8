"""A run's summary as one page, which has no script and loads nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from retone.files.summary import Summary

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; accent-color: #3b7dd8 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem }
table { border-collapse: collapse }
th, td { padding: .25rem 1.5rem .25rem 0; text-align: left; vertical-align: top }
td { border-top: 1px solid #8884; max-width: 22rem }
td { white-space: pre-wrap; overflow-wrap: break-word }
progress { width: 10rem; margin-right: .5rem }
</style>
"""


def report_page(summary: Summary, name: str) -> str:
    emotions = {"Rows": summary.before}
    if not summary.detects:
        emotions = {"Before": summary.before, "After": summary.after}
    doubts = (
        [
            f"{doubt.row}",
            f"{doubt.score:.2f}",
            *map(escape, (doubt.target, doubt.source, doubt.text)),
        ]
        for doubt in summary.lowest
    )
    title = escape(f"retone: {name}")
    return "".join(
        [
            f"{_HEAD}<title>{title}</title>\n<h1>{title}</h1>\n",
            f"<p>{summary.statuses.total():,} results.</p>\n",
            _bars("Statuses", "Status", {"Rows": summary.statuses}),
            _bars("Why rows were not done", "Reason", {"Rows": summary.reasons}),
            _bars("Flags for a moderator", "Flag", {"Rows": summary.flags}),
            _bars("Emotions", "Emotion", emotions),
            _bars("Transitions", "Detected → reached", {"Rows": summary.transitions}),
            _table("Lowest-scored rewrites", ["Row", "Score", "Target", "Before", "After"], doubts),
            "</html>\n",
        ]
    )


def _bars(title: str, what: str, series: dict[str, Counter[str]]) -> str:
    longest = max(max(counts.values(), default=1) for counts in series.values())

    def bar(count: int) -> str:
        return f'<progress max="{longest}" value="{count}"></progress>{count:,}'

    rows = (
        [escape(name), *(bar(counts[name]) for counts in series.values())]
        for name, _ in sum(series.values(), Counter[str]()).most_common()
    )
    return _table(title, [what, *series], rows)


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML. A table without rows is left out."""

    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>\n"

    body = "".join(line("td", cells) for cells in rows)
    return body and f"<h2>{title}</h2>\n<table>\n{line('th', header)}{body}</table>\n"
