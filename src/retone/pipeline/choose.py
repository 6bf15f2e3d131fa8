"""Takes an engine's candidates for one passage, drops the unsafe ones and ranks the rest."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from retone.emotions import CALM
from retone.engines.base import Engine, Proposal
from retone.pipeline.checks import ABUSIVE, UNMOVED, Checks, without_locked_edits
from retone.pipeline.plan import Move
from retone.results import Scores

if TYPE_CHECKING:
    from retone.models.critic import Critic, Verdict
    from retone.models.detector import Detector, Reading

_SECOND_PASS_ROUNDS = 2


@dataclass(frozen=True)
class Objective:
    """The weights of the ranking. A perfect candidate is worth 1."""

    emotion: float = 0.2
    similarity: float = 0.45
    fluency: float = 0.3
    intensity: float = 0.05
    named_intensity: float = 0.5  # further, for each unit by which a user's own level is missed
    outshone: float = 0.05  # is lost if another emotion reads more strongly than the target
    likelihood: float = 0.02  # for each unit of the engine's own log-probability
    good_enough: float = 0.8

    def value(self, scores: Scores, emotion: str, move: Move, log_prob: float) -> float:
        wanted = move.goal.intensity
        miss = 0 if wanted is None else abs(scores.intensity - wanted)
        return (
            self.emotion * scores.emotion
            + self.similarity * scores.similarity
            + self.fluency * scores.fluency
            + self.intensity * (1 - 2 * miss)
            - self.named_intensity * miss * move.named_intensity
            - self.outshone * (move.goal.target not in (CALM, emotion))
            + self.likelihood * log_prob
        )


@dataclass(frozen=True)
class Candidate:
    text: str
    reading: "Reading"
    scores: Scores
    value: float


@dataclass(frozen=True)
class Choice:
    """The candidates that passed, best first; or else what was wrong with most of them."""

    candidates: list[Candidate]
    fault: str


@dataclass(frozen=True)
class Chooser:
    engine: Engine
    detector: "Detector"
    critic: "Critic"
    objective: Objective = Objective()
    second_pass: bool = False

    def choose(self, move: Move, count: int = 1) -> Choice:
        checks = Checks(move, self.detector.is_common_word)
        faults: Counter[str] = Counter()
        outcomes: dict[str, Candidate | str] = {}
        passed: list[Candidate] = []
        settled = 0
        for proposals in self._rounds(move, outcomes):
            log_probs: dict[str, float] = {}
            for proposal in proposals:
                if proposal.fault:
                    faults[proposal.fault] += 1
                elif (text := without_locked_edits(move, proposal.text)) not in outcomes:
                    log_probs.setdefault(text, proposal.log_prob)
            for text, outcome in self._assess(move, checks, log_probs):
                outcomes[text] = outcome
                if isinstance(outcome, Candidate):
                    passed.append(outcome)
                else:
                    faults[outcome] += 1
            # A winner stays first, so that asking for alternatives never changes it.
            passed[settled:] = sorted(passed[settled:], key=lambda candidate: -candidate.value)
            if passed and passed[0].value >= self.objective.good_enough:
                settled = 1
                if len(passed) >= count:
                    break
        return Choice(passed[:count], max(faults, key=faults.__getitem__, default=UNMOVED))

    def _rounds(
        self, move: Move, outcomes: Mapping[str, Candidate | str]
    ) -> Iterator[list[Proposal]]:
        """If none passes, a candidate that went only part of the way is itself rewritten."""
        yield from self.engine.propose(move.wording, move.goal)
        if not self.second_pass or any(isinstance(each, Candidate) for each in outcomes.values()):
            return
        short = [text for text, fault in outcomes.items() if fault in (ABUSIVE, UNMOVED)]
        if start := next((text for text in short if text != move.wording), None):
            yield from islice(self.engine.propose(start, move.goal), _SECOND_PASS_ROUNDS)

    def _assess(
        self, move: Move, checks: Checks, log_probs: Mapping[str, float]
    ) -> Iterator[tuple[str, Candidate | str]]:
        """Each model reads, in one call, the texts that the cheaper checks have left."""
        target = move.goal.target
        faults = {text: checks.of_wording(text) for text in log_probs}
        left = [text for text, fault in faults.items() if not fault]
        readings = dict(zip(left, self.detector.read(left), strict=True))
        faults |= {text: checks.of_feeling(reading) for text, reading in readings.items()}
        left = [text for text, fault in faults.items() if not fault]
        verdicts = dict(zip(left, self.critic.judge(move.wording, left, target), strict=True))
        for text, fault in faults.items():
            if fault := fault or checks.of_verdict(verdicts[text], self.critic.thresholds):
                yield text, fault
                continue
            reading = readings[text]
            scores = _scores(reading, verdicts[text], target)
            value = self.objective.value(scores, reading.emotion, move, log_probs[text])
            yield text, Candidate(text, reading, scores, value)


def _scores(reading: "Reading", verdict: "Verdict", target: str) -> Scores:
    shown = 1 - reading["hostile"] if target == CALM else reading[target]
    terms = (shown + verdict["emotion"]) / 2, verdict["meaning"], verdict["natural"]
    return Scores(*(round(term, 4) for term in (*terms, reading.intensity)))
