"""What the tools of one server share: the store, the domain in use, and their common arguments."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from epigraph.domains.current import current_domain
from epigraph.errors import InvalidInput
from epigraph.storage.store import Store

# For the audit log.
ACTOR = "mcp"

Result = dict[str, Any]
Domain = Annotated[str | None, Field(description="Default: the selected domain.")]
MemoryId = Annotated[str, Field(description="The id of a memory.", coerce_numbers_to_str=True)]
Time = Annotated[
    str | None,
    Field(description="2024, 2024-03, 2024-03-04 or an ISO time.", coerce_numbers_to_str=True),
]


@dataclass(slots=True)
class Session:
    """`domain` is settled at the start, so a selection made elsewhere never redirects an agent."""

    store: Store
    domain: str
    # The server was started for this domain, and so remembers no selection.
    is_pinned: bool
    # The only domains that a call may name or enter. None is all of them.
    reach: list[str] | None = None


# Over HTTP one server answers every caller, and each request brings its own session.
request_session: ContextVar[Session] = ContextVar("request_session")


class Tools:
    def __init__(self, session: Session) -> None:
        self._default_session = session
        self._store = session.store

    @property
    def _session(self) -> Session:
        return request_session.get(self._default_session)

    def _domain(self, given: str | None) -> str:
        name = current_domain(self._store, given or self._session.domain)
        if self._session.reach is not None and name not in self._session.reach:
            raise InvalidInput("this connection may not use that domain", "domain")
        return name
