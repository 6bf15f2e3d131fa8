"""What the user asked to have done to a file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retone.results import Detection, Rewrite

LOCAL_CLUSTER = "local"


@dataclass(frozen=True)
class Request:
    to: str | None = None
    from_: str | None = None


Run = Callable[[Sequence[str], Request], Iterable[Detection | Rewrite]]
# A `Detection` or `Rewrite`, as in JSON.
Result = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """`settings` names whatever else decides the results, so that a resumed run sees a change."""

    input: Path
    output: Path
    detects: bool = False
    requests: Sequence[Request] = (Request(),)
    settings: Mapping[str, object] = field(default_factory=dict)
    column: str = "text"
    to_column: str | None = None
    from_column: str | None = None
    sheet: str | None = None
    lines: bool = False
    encoding: str = "utf-8"
    report: Path | None = None
    ray: str | None = None
    force: bool = False

    @property
    def named_columns(self) -> list[str]:
        return [self.column, *filter(None, (self.to_column, self.from_column))]
