"""Tools for domains. Their docstrings are what an agent reads."""

from typing import Annotated

from pydantic import Field

from epigraph.curation.capacity import capacity
from epigraph.domains import catalog as domains
from epigraph.domains.catalog import DomainView
from epigraph.errors import NotFound
from epigraph.mcp_server.session import Domain, Result, Tools
from epigraph.model.plain_data import as_data

DomainId = Annotated[str, Field(description="Letters, digits, spaces and _ . : @ + -")]


class Organising(Tools):
    def list_domains(self) -> Result:
        """The domains, which are separate memories, and which of them is selected."""
        listed = [_described(each) for each in domains.list_domains(self._store)]
        return {"domains": listed, "currentDomain": self._session.domain}

    def select_domain(self, id: DomainId) -> Result:
        """Use this domain from now on, wherever a call names none."""
        choose = domains.describe_domain if self._session.is_pinned else domains.select_domain
        try:
            chosen = choose(self._store, id)
        except NotFound:
            raise NotFound(f"there is no domain {id!r}: see list_domains, or create it") from None
        self._session.domain = chosen.name
        return _described(chosen)

    def create_domain(
        self,
        id: DomainId,
        name: Annotated[str | None, Field(description="A name for people to read.")] = None,
        description: str = "",
    ) -> Result:
        """Make a domain. It is not selected."""
        extra = {"name": name} if name else None
        return _described(domains.create_domain(self._store, id, description, extra=extra))

    def get_capacity(self, domain: Domain = None) -> Result:
        """A domain's memories, entities, facts, tokens and bytes, and how long it keeps them."""
        return dict(as_data(capacity(self._store, self._domain(domain))))


def _described(domain: DomainView) -> Result:
    return {
        "id": domain.name,
        "name": domain.extra.get("name", domain.name),
        "description": domain.description,
        "created": as_data(domain.created_at),
        "memories": domain.episodes,
    }
