"""Xie's recipe: from paraphrases to labelled pairs that change the emotion, in two parts."""

import hashlib
import random
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from retone.emotions import NEUTRAL
from retone.graph import Graph
from retone.training.funnel import Funnel
from retone.training.labeller import Labeller
from retone.training.paraphrases import Paraphrase
from retone.training.tables import MAX_BYTES, PairRow

TEST_SHARE = 0.25


def wording(text: str) -> str:
    """Texts that differ only in case, spacing or punctuation count as one."""
    return re.sub(r"\W", "", text.casefold())


def distinct_paraphrases(
    pairs: Sequence[Paraphrase], funnel: Funnel, sample: int | None = None, seed: int = 0
) -> list[Paraphrase]:
    """The steps that need no model. A larger sample holds a smaller one."""
    pairs = funnel.drop("not paraphrases", pairs, lambda pair: not pair.accepted)
    pairs = funnel.drop("empty", pairs, lambda p: not (wording(p.source) and wording(p.target)))
    pairs = funnel.drop(
        "too long", pairs, lambda p: max(len(p.source.encode()), len(p.target.encode())) > MAX_BYTES
    )
    first: dict[tuple[str, str], Paraphrase] = {}
    pairs = funnel.drop(
        "repeated",
        pairs,
        lambda p: first.setdefault((wording(p.source), wording(p.target)), p) is not p,
    )
    if sample is None:
        return pairs
    # Pairs that share a source are drawn together, which spares labelling.
    drawn = sorted(pairs, key=lambda p: hashlib.sha256(f"{seed} {p.source}".encode()).digest())
    chosen = set(drawn[:sample])
    return funnel.drop("outside the sample", pairs, lambda pair: pair not in chosen)


def transitions(pairs: Sequence[Paraphrase], labeller: Labeller, funnel: Funnel) -> list[PairRow]:
    def labels(texts: list[str]) -> dict[str, str | None]:
        return dict(zip(texts, labeller.label(texts), strict=True))

    sources = labels([pair.source for pair in pairs])
    pairs = funnel.drop("unlabelled", pairs, lambda pair: not sources[pair.source])
    targets = labels([pair.target for pair in pairs])
    rows = [PairRow(p.source, p.target, sources[p.source], targets[p.target]) for p in pairs]
    rows = funnel.drop("unlabelled", rows, lambda row: not row.to)
    rows = funnel.drop("neutral to neutral", rows, lambda row: row.from_ == row.to == NEUTRAL)
    return funnel.drop("of one label", rows, lambda row: row.from_ == row.to)


def is_on_graph(pair: PairRow, graph: Graph, *, to_neutral: bool = True) -> bool:
    """`to_neutral` counts the edge that leads from every emotion to neutral."""
    source = pair.from_ or NEUTRAL
    return pair.to in (graph.calmer(source) if to_neutral else graph.edges.get(source, ()))


def held_out(
    pairs: Sequence[PairRow], paraphrases: Sequence[Paraphrase], share: float, seed: int = 0
) -> set[PairRow]:
    """The test part. Texts that any chain of `paraphrases` links stay on one side."""
    nodes: dict[str, int] = {}
    links = np.array(
        [
            [nodes.setdefault(wording(text), len(nodes)) for text in (pair.source, pair.target)]
            for pair in paraphrases
        ]
    )
    matrix = coo_array((np.ones(len(links)), tuple(links.T)), shape=(len(nodes), len(nodes)))
    _, component = connected_components(matrix, directed=False)
    groups = defaultdict(list)
    for pair in pairs:
        groups[component[nodes[wording(pair.source)]]].append(pair)
    test: set[PairRow] = set()
    for group in random.Random(seed).sample(list(groups.values()), len(groups)):
        if len(test) + len(group) <= round(share * len(pairs)):
            test.update(group)
    return test
