"""The paper's Tables 2 to 5, in Markdown, from the cells that are finished."""

from collections.abc import Iterator, Mapping, Sequence

from retone.evaluation.runs import Row
from retone.evaluation.tables import markdown, share
from retone.evaluation.xie.cells import CELLS, FEWEST_PAIRS, READINGS, UNTUNED, Cell, on_graph
from retone.evaluation.xie.data import DATA_SETS, Item
from retone.evaluation.xie.metrics import NAMES, Overlap

_COLUMNS = ("System", "Training pairs", "Test set", "Test pairs", "Exact match", *NAMES)


def tables(items: Sequence[Item], finished: Mapping[Cell, Sequence[Row]], overlap: Overlap) -> str:
    sections = ["Each overlap is given against the target, then against the input."]
    for title, cells, reading in _layouts():
        lines: list[tuple[str, ...]] = []
        for cell in cells:
            lines += _lines(cell, items, finished.get(cell), reading, overlap)
        padded = ([*line, *[""] * (len(_COLUMNS) - len(line))] for line in lines)
        sections += [f"## {title}", markdown(_COLUMNS, padded)]
    return "\n\n".join(sections)


def _layouts() -> Iterator[tuple[str, list[Cell], str | None]]:
    def of(regime: str) -> list[Cell]:
        return [cell for cell in CELLS if cell.regime == regime]

    yield "Table 2: regular fine-tuning", of("regular"), None
    yield "Table 3: limited data", of("limited"), None
    for reading, edges in READINGS.items():
        yield f"Table 4: tested on {edges}", of("regular"), reading
    for reading, edges in READINGS.items():
        cells = [*of(reading), Cell("regular", UNTUNED)]
        yield f"Table 5: trained and tested on {edges}", cells, reading


def _lines(
    cell: Cell,
    items: Sequence[Item],
    rows: Sequence[Row] | None,
    reading: str | None,
    overlap: Overlap,
) -> Iterator[tuple[str, ...]]:
    testing = cell.testing(items)
    for data_set in DATA_SETS:
        places = [
            place
            for place, item in enumerate(testing)
            if item.belongs_to(data_set) and (not reading or on_graph(item, reading))
        ]
        counts = cell.system, str(len(cell.training(items))), data_set, str(len(places))
        if len(places) < FEWEST_PAIRS or not cell.has_enough(items):
            yield *counts, "too few pairs"
        elif rows is None:
            yield *counts, "not run"
        else:
            yield *counts, *_figures([rows[place] for place in places], overlap)


def _figures(rows: Sequence[Row], overlap: Overlap) -> list[str]:
    outputs = [row["rewrite"] for row in rows]
    to_target, to_input = (
        overlap.scores(outputs, [row[side] for row in rows]) for side in ("target", "source")
    )
    matched = share([row["judged"] == row["to"] for row in rows])
    return [matched, *(f"{to_target[name]:.3f} / {to_input[name]:.3f}" for name in NAMES)]
