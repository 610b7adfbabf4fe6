"""Parameters and bodies that several routes take."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, BeforeValidator, ConfigDict
from starlette.convertors import PathConvertor, register_url_convertor

from epigraph.model.text import clean
from epigraph.search.filters import Filters
from epigraph_api.answers import documented


class _AnyText(PathConvertor):
    """Ids and names may hold slashes and line breaks."""

    regex = "(?s:.+)"


register_url_convertor("text", _AnyText())


def _storable(value: object) -> object:
    return clean(value) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_storable)]
EpisodeId = Annotated[Text, Path(description="The id it was posted with. Percent-encode it.")]
Time = Annotated[
    Text | None, Query(description="A year, month, day or time in ISO 8601.", examples=["2024-03"])
]
Wait = Annotated[float, Query(ge=0, le=60, description="How many seconds it may wait.")]
Cursor = Annotated[Text | None, Query(description="The last page's `next_cursor`.")]
History = Annotated[bool, Query(description="Include facts that have ended.")]


async def _episode_filters(
    since: Time = None,
    until: Time = None,
    thread: Text | None = None,
    channel: Text | None = None,
    tag: Annotated[list[Text] | None, Query(description="Repeat it to ask for all.")] = None,
    path: Text | None = None,
) -> Filters:
    return Filters(since, until, thread, channel, tag or (), path)


EpisodeFilters = Annotated[Filters, Depends(_episode_filters)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


def domain_router(tag: str) -> APIRouter:
    return APIRouter(
        prefix="/v1/domains/{domain}", tags=[tag], responses=documented(401, 403, 404, 422, 503)
    )


# What a route that changes something may answer besides.
WRITING = documented(400, 409, 413)
