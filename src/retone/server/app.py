"""Puts the server together: the API, the editor, monitoring and the guards around them."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from retone.pipeline.api import Retone
from retone.server import api, errors
from retone.server.access import Access
from retone.server.bodies import MAX_BODY_BYTES
from retone.server.lanes import Lanes
from retone.server.metrics import Metrics

_EDITOR = Path(__file__).with_name("editor")
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def create_app(tone: Retone, access: Access, lanes: Lanes) -> FastAPI:
    metrics = Metrics(lanes)
    app = FastAPI(
        title="retone",
        summary="Changes how a message feels and keeps what it says.",
        version=version("retone"),
        # Both pages load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: errors.invalid_body},
        middleware=[
            Middleware(metrics.middleware),
            Middleware(TrustedHostMiddleware, access.allowed_hosts, www_redirect=False),
            Middleware(
                CORSMiddleware,
                allow_origins=access.origins,
                allow_methods=["GET", "POST"],
                allow_headers=["Authorization"],
                expose_headers=["Retry-After"],
            ),
            Middleware(RequestBodyLimitMiddleware, MAX_BODY_BYTES),
        ],
    )

    async def check_key(bearer: _Bearer) -> None:
        if not access.admits(bearer.credentials if bearer else ""):
            raise HTTPException(401, "missing or wrong API key", {"WWW-Authenticate": "Bearer"})

    guarded = [Depends(check_key)] if access.key else []
    app.include_router(api.routes(tone, lanes, metrics), dependencies=guarded)

    @app.get("/metrics", dependencies=guarded, response_class=Response)
    async def prometheus_metrics() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def editor() -> FileResponse:
        return FileResponse(_EDITOR / "index.html")

    app.mount("/editor", StaticFiles(directory=_EDITOR))
    return app
