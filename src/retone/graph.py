"""The transition graph: which emotion is one step calmer than which."""

import json
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from os import PathLike
from pathlib import Path

from retone.emotions import NEUTRAL, parse_emotion
from retone.errors import InputError

FORMAT = 1
_BUILT_IN = {path.stem: path for path in (Path(__file__).parent / "graphs").glob("*.json")}


class Graph:
    """Edges lead to calmer emotions, the preferred one first. Every emotion leads to neutral."""

    def __init__(
        self,
        edges: Mapping[str, Sequence[str]],
        clusters: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.edges = {parse_emotion(name): _labels(calmer) for name, calmer in edges.items()}
        self.clusters = {name: _labels(members) for name, members in (clusters or {}).items()}
        if self.edges.get(NEUTRAL):
            raise InputError("nothing is calmer than neutral, so no edge may leave it")
        try:
            TopologicalSorter(self.edges).prepare()
        except CycleError as error:
            raise InputError(f"the edges run in a circle: {' < '.join(error.args[1])}") from None

    @classmethod
    def load(cls, source: str | PathLike[str] = "default") -> "Graph":
        """Read "default", "xie" or a JSON file."""
        path = _BUILT_IN.get(str(source)) or Path(source)
        try:
            match json.loads(path.read_bytes()):
                case {"format": version} if version != FORMAT:
                    raise InputError(f"it has format {version}, and this retone reads {FORMAT}")
                case {"edges": dict(edges), "clusters": dict(clusters)}:
                    return cls(edges, clusters)
                case {"edges": dict(edges)}:
                    return cls(edges)
            raise InputError('expected {"format": 1, "edges": {"anger": ["annoyance"]}}')
        except (OSError, ValueError) as error:
            raise InputError(f"cannot use the graph {source}: {error}") from None

    def calmer(self, emotion: str) -> tuple[str, ...]:
        """The emotions one edge down."""
        if emotion == NEUTRAL:
            return ()
        return tuple(dict.fromkeys((*self.edges.get(emotion, ()), NEUTRAL)))

    def path(self, emotion: str) -> list[str]:
        """The preferred steps from `emotion`, which is left out, down to neutral."""
        return [step for first in self.calmer(emotion)[:1] for step in (first, *self.path(first))]

    def leads_down(self, source: str, target: str) -> bool:
        reached = set(self.calmer(source))
        while (further := {low for high in reached for low in self.calmer(high)}) - reached:
            reached |= further
        return target in reached

    def to_dict(self) -> dict[str, object]:
        return {"format": FORMAT, "clusters": self.clusters, "edges": self.edges}


def _labels(names: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(names, list | tuple):
        raise InputError(f"expected a list of emotions, not {names!r}")
    return tuple(map(parse_emotion, names))
