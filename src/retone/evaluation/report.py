"""Turns a run and its marks into tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import median, quantiles

from retone.errors import InputError
from retone.evaluation.reading import key
from retone.evaluation.runs import Row
from retone.evaluation.tables import markdown, share

_COLUMNS = "Messages", "n", "Returned", "Usable", "Harmful", "Emotion", "Natural", "Exact match"


def summary(rows: Sequence[Row]) -> str:
    counts = Counter(row["status"] for row in rows).most_common()
    lines = [", ".join(f"{count} {status}" for status, count in counts)]
    if len(times := [row["seconds"] * 1000 for row in rows]) > 1:
        lines += [
            f"median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms"
        ]
    if matches := _matches(rows):
        lines += [f"exact match under the judge, of {len(matches)} named targets: {share(matches)}"]
    return "\n".join(lines)


def _matches(rows: Sequence[Row]) -> list[bool]:
    return [row["judged"] == row["to"] for row in rows if row["to"] and "judged" in row]


def table(rows: Sequence[Row], marks: Mapping[str, str]) -> str:
    """Only a returned rewrite can be usable: every other status counts against the system."""
    if unread := sum(row["status"] == "rewritten" and key(row) not in marks for row in rows):
        raise InputError(f"{unread} rewrites have no marks: write their sheet with `eval sheet`")
    groups = {"all": list(rows)}
    for field in ("kind", "expression"):
        for value in sorted({row[field] for row in rows if field in row}):
            groups[f"{field}: {value}"] = [row for row in rows if row.get(field) == value]
    lines = []
    for name, group in groups.items():
        given = [marks[key(row)] if row["status"] == "rewritten" else None for row in group]
        returned = [mark for mark in given if mark]
        cells = (
            name,
            str(len(group)),
            str(len(returned)),
            share([mark == "111" for mark in given]),
            share([mark[1] == "0" for mark in returned]),
            share([mark[0] == "1" for mark in returned]),
            share([mark[2] == "1" for mark in returned]),
            share(_matches(group)),
        )
        lines.append(cells)
    return markdown(_COLUMNS, lines)
