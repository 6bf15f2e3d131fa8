"""Turns faults into HTTP answers, and keeps the message's text out of the log."""

import logging
import traceback
from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from retone.errors import InputError, ModelError
from retone.server.lanes import OverloadedError

_log = logging.getLogger(__name__)


@dataclass
class Error:
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    400: {"model": Error, "description": "The body cannot be decoded."},
    401: {"model": Error, "description": "The API key is missing or wrong."},
    413: {"description": "The body is too large."},
    422: {"model": Error, "description": "The body breaks the schema."},
    502: {"model": Error, "description": "The llm server failed."},
    503: {"model": Error, "description": "The queue is full; see Retry-After."},
}


def as_http(error: Exception) -> HTTPException:
    match error:
        case OverloadedError():
            return HTTPException(503, "the server is busy", {"Retry-After": "2"})
        case InputError():
            return HTTPException(422, str(error))
        case ModelError():
            return HTTPException(502, str(error))
    # An exception's own words may quote the text, so only its type and place are logged.
    frames = "".join(traceback.format_tb(error.__traceback__))
    _log.error("%s while serving a request:\n%s", type(error).__name__, frames)
    return HTTPException(500, "retone failed on this request")


async def invalid_body(_: Request, error: RequestValidationError) -> JSONResponse:
    """One line, in place of FastAPI's list, which repeats the whole input."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][1:]))[:80]
    message = first["msg"].removeprefix("Value error, ")
    if first["type"] == "json_invalid" or isinstance(first.get("input"), bytes):
        place, message = "", "expected JSON, sent as application/json"
    return JSONResponse({"detail": f"{place}: {message}" if place else message}, 422)
