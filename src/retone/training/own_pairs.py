"""Teaches a rewriter the pairs in a user's file. Torch loads only once the file is known good."""

import logging
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retone.emotions import CALM
from retone.errors import InputError
from retone.models.folder import Manifest, read_weights, sha256
from retone.models.store import architecture
from retone.pipeline.api import SHIPPED
from retone.text.passage import Passage
from retone.text.protected import protected_spans
from retone.training.card import write_card
from retone.training.corpus import Version
from retone.training.funnel import Funnel
from retone.training.pairs import Pair
from retone.training.tables import PairRow, read_pairs
from retone.training.workplace import claim

if TYPE_CHECKING:
    from retone.training.loop import Settings

# For a few hundred pairs. A style lies in what is written, so only the decoder's layers learn.
CONTINUING = {"epochs": 2, "batch_size": 8, "learning_rate": 3e-4, "top_layers": 12}
# The paper's epochs and batch size.
FROM_BASE = {"epochs": 3, "batch_size": 6, "learning_rate": 1e-3}
_FULL_RATES = {"bart": 2e-5, "t5": 3e-4}

log = logging.getLogger("retone")


def train_on_pairs(
    path: Path, output: Path, base: str | None, start: Path | None, encoding: str, **chosen: Any
) -> None:
    if base and start:
        raise InputError("give --base or --start-from, not both")
    rows = read_pairs(path, encoding)
    funnel = Funnel(len(rows))
    if not (rows := _teachable(rows, funnel)):
        raise InputError(f"{path} has nothing to learn from: {funnel}")

    from retone.training.loop import Settings

    if base:
        manifest, defaults = on_base(base), FROM_BASE
    else:
        start = start or SHIPPED / "rewriter"
        manifest, defaults = Manifest.read(start, "rewriter"), CONTINUING
        chosen["full"] |= "shared.weight" in read_weights(start, manifest)  # as it was begun
    chosen = with_defaults(chosen, defaults, manifest)
    origin = {"base": manifest.base, "start": manifest.weights_sha256}
    claim(output, {"pairs": sha256(path), **origin, **chosen})
    log.info("%s: %s", path, funnel)
    train_on(_labelled(rows), manifest, Settings(output, start_from=start, **chosen))
    log.info("Use it with --model %s", output)


def on_base(base: str) -> Manifest:
    """Refuses now a base that could be trained for hours, and then not run."""
    from retone.training.loop import pinned

    manifest = Manifest("rewriter", *pinned(base))
    if (kind := architecture(manifest)) not in _FULL_RATES:
        raise InputError(f"{base} is a {kind} model: a rewriter's base is BART or T5")
    return manifest


def with_defaults(
    chosen: dict[str, Any], defaults: dict[str, Any], manifest: Manifest
) -> dict[str, Any]:
    if chosen["full"]:
        rate = _FULL_RATES[architecture(manifest)]
        return defaults | {"learning_rate": rate, "top_layers": None} | chosen
    return defaults | chosen


def train_on(pairs: Sequence[Pair], manifest: Manifest, settings: "Settings") -> None:
    from retone.training import loop
    from retone.training.rewriter import fit_rewriter

    model, batches = fit_rewriter(manifest, pairs, settings, random.Random(settings.seed))
    moves = Counter(f"{pair.source.emotion} to {pair.target.emotion}" for pair in pairs)
    method = "full fine-tuning" if settings.full else f"LoRA (rank {settings.rank})"
    origin = "an earlier rewriter" if settings.start_from else "the base"
    write_card(settings.output, manifest, moves, f"{method}, starting from {origin}")
    ranges_from = None if settings.full else settings.start_from
    loop.save(model, batches, manifest, settings.output, ranges_from)


def _teachable(rows: Sequence[PairRow], funnel: Funnel) -> list[PairRow]:
    """The pairs as the models see them. No check would pass a rewrite like those dropped."""
    rows = funnel.drop("unchanged", rows, lambda row: row.source.split() == row.target.split())
    rows = funnel.drop(
        "that alter a link, handle or other protected span",
        rows,
        lambda row: _protected(row.source) != _protected(row.target),
    )
    return [
        PairRow(passage.text, passage.hide(row.target), row.from_, row.to)
        for row in rows
        for passage in [Passage.whole(row.source)]
    ]


def _protected(text: str) -> list[str]:
    return [text[start:end] for start, end in protected_spans(text)]


def _labelled(rows: Sequence[PairRow]) -> list[Pair]:
    """A hostile text that becomes civil is labelled `calm`, which is what `soften` asks for."""
    from retone.models.detector import Detector

    unknown = [row for row in rows if not (row.from_ and row.to)]
    texts = [text for row in unknown for text in (row.source, row.target)]
    read = {r.text: r for r in Detector(SHIPPED / "detector").read(texts)} if texts else {}

    def reached(row: PairRow) -> str:
        calmed = read[row.source].hostile and not read[row.target].hostile
        return CALM if calmed else read[row.target].emotion

    return [
        Pair(
            Version(row.source, row.from_ or read[row.source].starting_emotion, None),
            Version(row.target, row.to or reached(row), None),
        )
        for row in rows
    ]
