"""Puts the routes, the console and the guard together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.routing import Route

from epigraph.storage.store import Store
from epigraph_api import openapi
from epigraph_api.access import Authenticator
from epigraph_api.answers import on_error
from epigraph_api.guard import MCP_PATH, Guard
from epigraph_api.intake import Intake
from epigraph_api.mcp import McpEndpoint
from epigraph_api.routes import (
    admin,
    changes,
    corrections,
    domains,
    episodes,
    graph,
    health,
    links,
    maintenance,
    merges,
    profile,
    queue,
    search,
)
from epigraph_api.turns import Turns

_TOPICS = (
    *(episodes, search, profile, graph, changes, merges, links, queue),
    *(corrections, domains, maintenance, admin, health),
)
_CONSOLE = Path(__file__).with_name("console")


def create_app(store: Store) -> FastAPI:
    """Makes no connection, so the API starts while Postgres is down."""
    app = FastAPI(
        title="Epigraph",
        summary="Episodes in, a temporal knowledge graph out.",
        version=version("epigraph"),
        # FastAPI's own pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: on_error, RequestValidationError: on_error},
    )
    app.state.store = store
    app.state.intake = Intake(store)
    app.state.turns = Turns()
    for topic in _TOPICS:
        app.include_router(topic.router)
    app.router.routes.append(Route(MCP_PATH, McpEndpoint(store)))

    @app.get("/", include_in_schema=False)
    async def console() -> FileResponse:
        return FileResponse(_CONSOLE / "index.html")

    app.mount("/console", StaticFiles(directory=_CONSOLE))
    app.add_middleware(Guard, authenticator=Authenticator(store))
    openapi.complete(app)
    return app
