"""The paper's three data sets, from the corpora in a folder."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from retone.errors import InputError
from retone.training import prepare
from retone.training.funnel import Funnel
from retone.training.labeller import Labeller
from retone.training.paraphrases import Paraphrase, read_paraphrases
from retone.training.tables import PairRow

# The data set that each corpus belongs to. "combined" is both.
_CORPORA = {"twitter_url": "twit", "paws": "mix", "mrpc": "mix", "quora": "mix"}
DATA_SETS = ("twit", "mix", "combined")

Corpora = dict[str, tuple[list[Paraphrase], Funnel]]


@dataclass(frozen=True)
class Item:
    pair: PairRow
    corpus: str
    held_out: bool

    def belongs_to(self, data_set: str) -> bool:
        return data_set in ("combined", _CORPORA[self.corpus])


def parse_samples(options: Iterable[str]) -> dict[str, int]:
    samples = {}
    for option in options:
        if not (found := re.fullmatch(rf"({'|'.join(_CORPORA)})=(\d+)", option)):
            raise InputError(f"--sample takes CORPUS=N, for {', '.join(_CORPORA)}; not {option!r}")
        samples[found[1]] = int(found[2])
    return samples


def read_corpora(data: Path, samples: Mapping[str, int], pwi: float, seed: int) -> Corpora:
    corpora = {}
    for name in _CORPORA:
        paths = [
            path
            for path in sorted((data / name).glob("[!.]*"))
            if path.is_dir() or path.suffix in (".csv", ".tsv", ".txt")
        ]
        if not paths and samples.get(name) != 0:
            raise InputError(f"{data / name} holds no corpus: add it, or give --sample {name}=0")
        read = [pair for path in paths for pair in read_paraphrases(path, pwi)]
        funnel = Funnel(len(read))
        corpora[name] = prepare.distinct_paraphrases(read, funnel, samples.get(name), seed), funnel
    return corpora


def labelled_items(corpora: Corpora, judge: Labeller, seed: int) -> list[Item]:
    """One split for all corpora, so that no data set trains on another's test texts."""
    origin = {
        pair: name
        for name, (paraphrases, funnel) in corpora.items()
        for pair in prepare.transitions(paraphrases, judge, funnel)
    }
    if not origin:
        raise InputError("no pair changes its emotion: take a larger sample")
    linked = [pair for paraphrases, _ in corpora.values() for pair in paraphrases]
    test = prepare.held_out(list(origin), linked, prepare.TEST_SHARE, seed)
    return [Item(pair, name, pair in test) for pair, name in origin.items()]
