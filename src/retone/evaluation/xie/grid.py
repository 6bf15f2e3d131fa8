"""Runs the cells that are not yet finished, and reports on all that are."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from retone.errors import InputError
from retone.evaluation.runs import read_rows, write_rows
from retone.evaluation.xie import systems
from retone.evaluation.xie.cells import CELLS, SHIPPED_REWRITER, UNTUNED, Cell
from retone.evaluation.xie.data import Corpora, Item, labelled_items
from retone.evaluation.xie.metrics import Overlap
from retone.evaluation.xie.tables import tables
from retone.files.outputs import drafted
from retone.models.folder import Manifest
from retone.models.store import architecture
from retone.pipeline.api import SHIPPED
from retone.training.corpus import Version
from retone.training.labeller import Labeller
from retone.training.loop import Settings
from retone.training.own_pairs import FROM_BASE, on_base, train_on, with_defaults
from retone.training.pairs import Pair
from retone.training.tables import PairRow
from retone.training.workplace import claim

log = logging.getLogger("retone")


@dataclass(frozen=True)
class Recipe:
    base: str
    full: bool
    epochs: float
    seed: int


def run_grid(
    corpora: Corpora,
    cells: Sequence[Cell],
    recipe: Recipe,
    judge_folder: Path,
    threshold: float,
    output: Path,
) -> str:
    overlap, judge, base = Overlap(), Labeller(judge_folder, threshold), on_base(recipe.base)
    if architecture(base) != "t5":
        raise InputError(f"{recipe.base} is not a T5 model, which the paper's prefixes are for")
    items = labelled_items(corpora, judge, recipe.seed)
    judged_by = f"{judge.manifest.base}|weights:{judge.manifest.weights_sha256[:8]}|>{threshold}"
    pairs = hashlib.sha256(repr(items).encode()).hexdigest()
    claim(output, {**asdict(recipe), "judge": judged_by, "pairs": pairs})

    def file(cell: Cell) -> Path:
        return output / f"{cell.name}.jsonl"

    for cell in cells:
        if file(cell).exists() or not cell.has_enough(items):
            continue
        log.info("Running %s", cell.name)
        file(cell).parent.mkdir(exist_ok=True)
        texts = _outputs(cell, items, base, recipe, output)
        rows = [
            # With these fields, `eval sheet` and `eval score` take the file too.
            item.pair.to_dict() | {"status": "rewritten", "rewrite": text, "judged": label}
            for item, text, label in zip(
                cell.testing(items), texts, judge.label(texts), strict=True
            )
        ]
        with drafted(file(cell), partial(write_rows, rows=rows)):
            log.info("Finished %s", cell.name)

    finished = {cell: read_rows(file(cell)) for cell in CELLS if file(cell).exists()}
    signatures = {"Exact match": f"{judged_by}|int8", **overlap.signatures()}
    report = "\n\n".join(
        (
            "\n".join(f"- {name}: {funnel}" for name, (_, funnel) in corpora.items()),
            tables(items, finished, overlap),
            "## Signatures",
            "\n".join(f"- {name}: `{signature}`" for name, signature in signatures.items()),
        )
    )
    (output / "tables.md").write_text(report + "\n", encoding="utf-8")
    return report


def _outputs(
    cell: Cell, items: Sequence[Item], base: Manifest, recipe: Recipe, output: Path
) -> list[str]:
    pairs = [item.pair for item in cell.testing(items)]
    if cell.model == SHIPPED_REWRITER:
        return systems.ranked(SHIPPED / "rewriter", pairs)
    if cell.model == UNTUNED:
        return systems.sampled(base, None, pairs, recipe.seed)
    folder = output / cell.regime / cell.model
    if not (folder / "retone.json").exists():
        _train([item.pair for item in cell.training(items)], base, recipe, folder)
    if cell.ranked:
        return systems.ranked(folder, pairs)
    return systems.sampled(base, folder, pairs, recipe.seed)


def _train(rows: Sequence[PairRow], base: Manifest, recipe: Recipe, folder: Path) -> None:
    given = {"full": recipe.full, "epochs": recipe.epochs, "seed": recipe.seed}
    chosen = with_defaults(given, FROM_BASE, base)
    claim(folder, {"base": base.base, **chosen})
    pairs = [
        Pair(Version(row.source, str(row.from_), None), Version(row.target, str(row.to), None))
        for row in rows
    ]
    train_on(pairs, base, Settings(folder, **chosen))
