"""The routes under /v1."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, HTTPException, Request

from retone.emotions import EMOTIONS, FAMILY
from retone.graph import FORMAT
from retone.pipeline.api import Retone
from retone.results import Detection, Rewrite
from retone.server import errors
from retone.server.bodies import DetectBody, LadderBody, RewriteBody, SoftenBody
from retone.server.lanes import Job, Lanes
from retone.server.metrics import Metrics

_CLIENT_LEFT = 499


@dataclass
class GraphView:
    """A graph file, with each emotion's path to neutral and its Ekman family."""

    format: int
    clusters: dict[str, tuple[str, ...]]
    edges: dict[str, tuple[str, ...]]
    paths: dict[str, list[str]]
    families: dict[str, str]


def routes(tone: Retone, lanes: Lanes, metrics: Metrics) -> APIRouter:
    router = APIRouter(prefix="/v1", responses=errors.DOCUMENTED)

    async def answer(
        kind: str, method: Callable[..., Iterator[Any]], body: DetectBody, request: Request
    ) -> Any:
        job = Job(method, body.all_texts(), body.options())
        try:
            lanes.submit(kind, job)
            results = await _unless_abandoned(job, request)
        except Exception as error:
            raise errors.as_http(error) from None
        if results is None:
            raise HTTPException(_CLIENT_LEFT, "the client left")
        for result in results:
            for step in result if isinstance(result, list) else [result]:
                metrics.results.labels(step.status, step.reason_code or "").inc()
        return results if body.text is None else results[0]

    @router.post("/detect", response_model=Detection | list[Detection])
    async def detect(body: DetectBody, request: Request) -> Any:
        """Score the 28 emotions and the intensity, and mark the words that carry them."""
        return await answer("detect", tone.detect_many, body, request)

    @router.post("/soften", response_model=Rewrite | list[Rewrite])
    async def soften(body: SoftenBody, request: Request) -> Any:
        """Make an angry message civil. Calm and friendly text stays as it is."""
        return await answer("rewrite", tone.soften_many, body, request)

    @router.post("/rewrite", response_model=Rewrite | list[Rewrite])
    async def rewrite(body: RewriteBody, request: Request) -> Any:
        """Say the same with another emotion."""
        return await answer("rewrite", tone.rewrite_many, body, request)

    @router.post("/ladder", response_model=list[Rewrite] | list[list[Rewrite]])
    async def ladder(body: LadderBody, request: Request) -> Any:
        """Every step from the text's emotion down to neutral."""
        return await answer("rewrite", tone.ladder_many, body, request)

    @router.get("/graph")
    async def graph() -> GraphView:
        """Which emotions are one step calmer than which."""
        paths = {emotion: tone.graph.path(emotion) for emotion in EMOTIONS}
        return GraphView(FORMAT, tone.graph.clusters, tone.graph.edges, paths, FAMILY)

    return router


async def _unless_abandoned(job: Job, request: Request) -> list[Any] | None:
    """The results; or None once the client hangs up, as the editor does at each key press."""
    results = asyncio.wrap_future(job.results)
    # The body has been read, so the only message left to come is the disconnection.
    hung_up = asyncio.ensure_future(request.receive())
    try:
        either: list[asyncio.Future[Any]] = [results, hung_up]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return results.result() if results.done() else None
    finally:
        job.abandon()
        results.cancel()
        hung_up.cancel()
