"""What /metrics reports. No label holds anything that a caller wrote."""

from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from retone.server.lanes import Lanes


class Metrics:
    def __init__(self, lanes: Lanes) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "retone_requests", "Requests answered.", ["route", "code"], registry=registry
        )
        self.seconds = Histogram(
            "retone_request_seconds",
            "Time to answer, the wait included.",
            ["route"],
            buckets=(0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60),
            registry=registry,
        )
        self.results = Counter(
            "retone_results", "Results returned.", ["status", "reason_code"], registry=registry
        )
        waiting = Gauge("retone_waiting_requests", "Requests queued.", ["lane"], registry=registry)
        for name, lane in lanes.by_name.items():
            waiting.labels(name).set_function(lane.waiting)

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            started = perf_counter()

            async def record(message: Message) -> None:
                if message["type"] == "http.response.start":
                    route = getattr(scope.get("route"), "path", "other")
                    self.requests.labels(route, message["status"]).inc()
                    self.seconds.labels(route).observe(perf_counter() - started)
                await send(message)

            await app(scope, receive, record)

        return measured
