"""JSON answers, and the one shape that every error has."""

import json
import logging
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match

from epigraph.errors import (
    Conflict,
    CursorExpired,
    InvalidInput,
    Misconfigured,
    NotFound,
    Unavailable,
)
from epigraph.model.plain_data import as_data
from epigraph.model.text import clean
from epigraph.model.validation import field_path

log = logging.getLogger("epigraph")

RETRY_SOON = {"Retry-After": "5"}
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    410: "cursor_expired",
    413: "too_large",
    422: "invalid_input",
    429: "backlog_full",
    500: "internal",
    503: "unavailable",
}


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    message: str
    field: str | None


@dataclass(frozen=True, slots=True)
class Error:
    error: Problem


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The errors of a route, for the OpenAPI document."""
    return {status: {"model": Error, "description": _CODES[status]} for status in statuses}


def answer(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Spells a result as the command line's `--json` does."""
    text = json.dumps(as_data(value), ensure_ascii=False, separators=(",", ":"))
    return Response(clean(text), status, headers, media_type="application/json")


def refusal(error: Exception) -> Response:
    """The answer to any exception. Only messages that were written for callers reach them."""
    match error:
        case HTTPException():
            return _error(error.status_code, error.detail, headers=error.headers)
        case RequestValidationError():
            return refusal(_as_invalid_input(error))
        case InvalidInput():
            return _error(422, str(error), error.field)
        case NotFound():
            return _error(404, str(error))
        case CursorExpired():
            return _error(410, str(error), "after")
        case Conflict():
            return _error(409, str(error))
        case Misconfigured():
            return _error(503, str(error), headers=RETRY_SOON)
        case Unavailable():
            # What follows the colon can name hosts and users, and this caller may have no key.
            log.warning("%s", error)
            return _error(503, str(error).partition(": ")[0], headers=RETRY_SOON)
    # The exception's own message is left out, since it can quote users' text.
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("a request failed with %s\n%s", type(error).__name__, frames)
    return _error(500, "Epigraph failed; the server's log says where")


async def on_error(request: Request, error: Exception) -> Response:
    response = refusal(error)
    if response.status_code == 405:
        # Starlette names the methods of only the first route with this path.
        response.headers["Allow"] = ", ".join(m for m in _METHODS if _is_routed(request, m))
    return response


def _is_routed(request: Request, method: str) -> bool:
    scope = {**request.scope, "method": method}
    return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)


def _error(
    status: int, message: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    code = _CODES.get(status) or HTTPStatus(status).name.lower()
    return answer(Error(Problem(code, message, field)), status, headers)


def _as_invalid_input(error: RequestValidationError) -> InvalidInput:
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        return InvalidInput(f"is not JSON: {problem['ctx']['error']}", "body")
    place, *path = problem["loc"]
    reason = problem["msg"].removeprefix("Value error, ")
    return InvalidInput(reason[0].lower() + reason[1:], field_path(tuple(path)) or place)
