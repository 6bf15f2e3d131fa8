"""The `Retone` class: the whole product, from Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from retone.emotions import NEUTRAL, parse_emotion
from retone.engines.base import Engine
from retone.errors import InputError, ModelError
from retone.graph import Graph
from retone.lexical.options import Options
from retone.pipeline.assemble import carry_out
from retone.pipeline.choose import Choice, Chooser
from retone.pipeline.document import Document, checked_batches, detection, read_documents
from retone.pipeline.plan import Move, Plan, plan_rewrite, plan_softening
from retone.results import Detection, Rewrite
from retone.threads import side_by_side

if TYPE_CHECKING:
    from retone.engines.lexical import Explanation
    from retone.models.detector import Detector

SHIPPED = Path(__file__).parent.parent / "weights"
ENGINES = ("neural", "lexical", "llm")
MAX_RESULTS = 10


class Retone:
    """Detects and rewrites emotion. Each model loads when it is first needed.

    Args:
        engine: an engine's name, or any object with `Engine.propose`.
        model: a folder that `retone train rewriter` wrote, in place of the shipped rewriter;
            or for the lexical engine, one that `retone train classifier` wrote.
        detector: likewise, one that `retone train detector` wrote.
        graph: "default", "xie", a graph file or a `Graph`.
        seed: for engines that sample. The neural engine does not.
        device: "cpu" or "cuda".
        llm_url, llm_model: for the llm engine, an OpenAI-compatible server and its model's name.
        preset, settings, vectors, lexicon, explain: for the lexical engine; see docs/lexical.md.
    """

    def __init__(
        self,
        engine: str | Engine = "neural",
        *,
        model: str | PathLike[str] | None = None,
        detector: str | PathLike[str] | None = None,
        graph: str | PathLike[str] | Graph = "default",
        seed: int = 0,
        device: str = "cpu",
        llm_url: str | None = None,
        llm_model: str | None = None,
        preset: str | None = None,
        settings: Mapping[str, object] | None = None,
        vectors: str | PathLike[str] | None = None,
        lexicon: str | PathLike[str] | None = None,
        explain: "Callable[[Explanation], None] | None" = None,
    ) -> None:
        if isinstance(engine, str) and engine not in ENGINES:
            raise InputError(f"unknown engine {engine!r}: use {', '.join(ENGINES)}")
        if engine == "llm":
            from retone.engines.llm import LlmEngine

            if not (llm_url and llm_model) or model is not None:
                raise InputError("the llm engine needs --llm-url and --llm-model, and no --model")
            engine = LlmEngine(llm_url, llm_model, seed=seed)
        elif llm_url or llm_model:
            raise InputError("--llm-url and --llm-model are for --engine llm")
        if engine == "lexical":
            paths = (None if path is None else Path(path) for path in (model, vectors, lexicon))
            self._lexical, self._explain = Options(preset, settings or {}, *paths), explain
        elif preset or settings or vectors or lexicon or explain:
            raise InputError(
                "--preset, --set, --vectors, --lexicon and --explain are for --engine lexical"
            )
        self.graph = graph if isinstance(graph, Graph) else Graph.load(graph)
        self._engine, self._seed, self._device = engine, seed, device
        self._model = SHIPPED / "rewriter" if model is None else Path(model)
        self._detector_folder = SHIPPED / "detector" if detector is None else Path(detector)
        if model is not None or detector is not None:
            from retone.models.folder import Manifest

            is_classifier = engine == "lexical" and model is not None
            Manifest.read(self._model, "classifier" if is_classifier else "rewriter")
            if not Manifest.read(self._detector_folder, "detector").thresholds.get("hostile"):
                raise ModelError(f"{detector} lacks thresholds: copy in the shipped detector's")

    def load(self) -> None:
        """Load the models now. After this, threads may share the object."""
        _ = self._chooser

    def detect(self, text: str) -> Detection:
        """The text's emotions, their intensity and the words that carry them."""
        return next(self.detect_many([text]))

    def soften(
        self, text: str, *, steps: int | None = None, keep: Iterable[str] = (), n: int = 1
    ) -> Rewrite:
        """Make the hostile sentences civil; or, with `steps`, go that many edges down the graph.

        `keep` lists terms that must stay, and `n` counts the result and its alternatives.
        """
        return next(self.soften_many([text], steps=steps, keep=keep, n=n))

    def rewrite(
        self,
        text: str,
        to: str,
        *,
        from_: str | None = None,
        intensity: float | None = None,
        keep: Iterable[str] = (),
        n: int = 1,
    ) -> Rewrite:
        """Say the same with the emotion `to`, as near to `intensity` (0 to 1) as can be."""
        return next(self.rewrite_many([text], to, from_=from_, intensity=intensity, keep=keep, n=n))

    def ladder(
        self, text: str, *, from_: str | None = None, keep: Iterable[str] = (), n: int = 1
    ) -> list[Rewrite]:
        """Every step from the text's emotion down to neutral, each less intense than the last."""
        return next(self.ladder_many([text], from_=from_, keep=keep, n=n))

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]:
        documents = chain.from_iterable(self._read(texts, ()))
        return (detection(document, self._detector.thresholds) for document in documents)

    def soften_many(
        self,
        texts: Iterable[str],
        *,
        steps: int | None = None,
        keep: Iterable[str] = (),
        n: int = 1,
    ) -> Iterator[Rewrite]:
        _check_count(n)
        if steps is not None and steps < 1:
            raise InputError(f"steps must be at least 1, not {steps}")

        def plan(document: Document) -> Plan:
            if steps is None:
                return plan_softening(document, self.graph)
            return plan_rewrite(document, self.graph, self._steps_down(document)[:steps][-1])

        return self._rewrite(self._read(texts, keep), plan, n)

    def rewrite_many(
        self,
        texts: Iterable[str],
        to: str,
        *,
        from_: str | None = None,
        intensity: float | None = None,
        keep: Iterable[str] = (),
        n: int = 1,
    ) -> Iterator[Rewrite]:
        _check_count(n)
        target, source = parse_emotion(to), None if from_ is None else parse_emotion(from_)
        if intensity is not None and not 0 <= intensity <= 1:
            raise InputError(f"intensity must be between 0 and 1, not {intensity}")
        plan = partial(
            plan_rewrite, graph=self.graph, target=target, source=source, intensity=intensity
        )
        return self._rewrite(self._read(texts, keep), plan, n)

    def ladder_many(
        self,
        texts: Iterable[str],
        *,
        from_: str | None = None,
        keep: Iterable[str] = (),
        n: int = 1,
    ) -> Iterator[list[Rewrite]]:
        _check_count(n)
        source = None if from_ is None else parse_emotion(from_)
        documents = chain.from_iterable(self._read(texts, keep))
        return (list(self._descend(document, source, n)) for document in documents)

    def _steps_down(self, document: Document, source: str | None = None) -> list[str]:
        return self.graph.path(source or document.starting_emotion) or [NEUTRAL]

    def _descend(self, document: Document, source: str | None, n: int) -> Iterator[Rewrite]:
        """Each step starts from the original, so that small slips do not add up."""
        below = None
        for target in self._steps_down(document, source):
            plan = plan_rewrite(document, self.graph, target, source, below=below)
            (step,) = self._carry_out([(document, plan)], n)
            yield step
            if step.text is not None and step.scores:
                below = step.scores.intensity

    def _rewrite(
        self, batches: Iterable[list[Document]], plan: Callable[[Document], Plan], n: int
    ) -> Iterator[Rewrite]:
        for documents in batches:
            yield from self._carry_out([(document, plan(document)) for document in documents], n)

    def _carry_out(self, plans: list[tuple[Document, Plan]], n: int) -> Iterator[Rewrite]:
        def choose(moves: list[Move]) -> Iterator[Choice]:
            # Other engines may not expect threads, or may call a server that allows few requests.
            run = side_by_side if self._engine == "neural" else map
            yield from run(partial(self._chooser.choose, count=n), moves)

        return carry_out(plans, choose)

    def _read(self, texts: Iterable[str], keep: Iterable[str]) -> Iterator[list[Document]]:
        if isinstance(texts, str):
            raise InputError("expected several texts; for one, call the method without _many")
        terms = (keep,) if isinstance(keep, str) else tuple(keep)
        for batch in checked_batches(texts):
            yield read_documents(batch, terms, self._detector)

    # The model libraries take long to import, so nothing imports them before this.

    @cached_property
    def _detector(self) -> "Detector":
        from retone.models.detector import Detector

        return Detector(self._detector_folder, self._device)

    @cached_property
    def _chooser(self) -> Chooser:
        from retone.engines.neural import NeuralEngine
        from retone.models.critic import Critic

        engine, critic = self._engine, Critic(SHIPPED / "critic", self._device)
        if engine == "lexical":
            from retone.engines.lexical import LexicalEngine
            from retone.lexical.presets import Models, recipe

            models = Models(self._device)
            models.detector, models.critic = self._detector, critic
            engine = LexicalEngine(recipe(self._lexical, models), self._explain)
        elif isinstance(engine, str):
            engine = NeuralEngine(self._model, self._device)
        return Chooser(engine, self._detector, critic, second_pass=isinstance(engine, NeuralEngine))


def _check_count(n: int) -> None:
    if not 1 <= n <= MAX_RESULTS:
        raise InputError(f"n must be between 1 and {MAX_RESULTS}, not {n}")
