"""What the experiments share: TEC, its classifier, the paper's systems and a resumable record."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Console
from rich.progress import track

from retone.errors import InputError
from retone.evaluation.runs import Row, read_rows, write_rows
from retone.lexical.lexicon import read_lexicon
from retone.lexical.objective import Batch, ClassifierEmotion, Objective
from retone.lexical.options import PRESETS, Options
from retone.lexical.presets import Models, recipe
from retone.lexical.recipe import Recipe
from retone.models.folder import Floats, sha256
from retone.text.passage import Passage
from retone.training.labelled import read_tec

PAPER = {"bf-wn": 0.3717, "at-wn": 0.3668, "at-un": 0.5807, "at-in": 0.5591}
_FORMAT = 1


@dataclass
class _Remembering(ClassifierEmotion):
    """One scoring serves all six emotions, as long as the variations stay the same."""

    last: tuple[object, Floats] | None = None

    def chances(self, batch: Batch) -> Floats:
        asked = batch.sentence.text, tuple(batch.variations)
        if self.last is None or self.last[0] != asked:
            self.last = asked, super().chances(batch)
        return self.last[1]


class Lab:
    def __init__(self, tec: Path, nrc: Path, output: Path, vectors: Path | None = None) -> None:
        labelled = read_tec(tec)
        read_lexicon(nrc)  # so that a bad one is refused before the training
        self.output, self._nrc, self.models = output, nrc, Models()
        self._claim([sha256(path) for path in (tec, nrc, vectors) if path])
        self._folder = output / "classifier"
        if not (self._folder / "retone.json").exists():
            from retone.training.bilstm import train_bilstm

            examples = [(Passage.whole(text).text, label) for text, label in labelled]
            train_bilstm(examples, self._folder, vectors=vectors)
        self.classifier = self.models.classifier(self._folder)
        self.tweets = random.Random(0).sample([text for text, _ in labelled], len(labelled))
        self._emotion = _Remembering(self.classifier)

    def _claim(self, checksums: list[str]) -> None:
        """The folder is this run's to write in only if it is new, or was begun on these files."""
        marker, inputs = self.output / "inputs.json", [{"format": _FORMAT, "sha256": checksums}]
        self.output.mkdir(parents=True, exist_ok=True)
        if not any(self.output.iterdir()):
            write_rows(marker, inputs)
        elif not marker.exists() or read_rows(marker) != inputs:
            raise InputError(f"{self.output} holds something else: name another folder")

    def system(self, preset: str, **settings: float) -> Recipe:
        """As in the paper: no checks, swearing allowed, and by default the emotion term alone."""
        chosen = {"models": "paper", "similarity": 0, "fluency": 0} | settings
        lexicon = self._nrc if "v" in PRESETS[preset] else None
        made = recipe(Options(preset, chosen, self._folder, lexicon=lexicon), self.models)
        dear = [scorer for scorer in made.objective.scorers if not scorer.cheap]
        objective = Objective([self._emotion, *dear], **made.objective.weights)
        return replace(made, objective=objective, offers_abuse=True)

    def record(self, part: str, texts: Sequence[str], run: Callable[[str], list[Row]]) -> list[Row]:
        """The rows of each text, which is run only if an earlier call has not done so."""
        path, console = self.output / f"{part}.jsonl", Console(stderr=True)
        done = {row["source"]: row["rows"] for row in read_rows(path)} if path.exists() else {}
        for text in track(texts, part, console=console, disable=not console.is_terminal):
            if text not in done:
                done[text] = run(text)
                with path.open("a", encoding="utf-8") as file:
                    file.write(json.dumps({"source": text, "rows": done[text]}) + "\n")
        return [{"source": text, **row} for text in texts for row in done[text]]
