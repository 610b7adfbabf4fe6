"""Tools for domains. Their docstrings are what an agent reads."""

from typing import Annotated

from pydantic import Field

from epigraph.curation.capacity import capacity
from epigraph.domains import catalog
from epigraph.domains.results import DomainView
from epigraph.errors import NotFound
from epigraph.mcp_server.session import Domain, Result, Tools
from epigraph.model.plain_data import as_data
from epigraph.storage.domains import check_name

DomainId = Annotated[str, Field(description="Up to 100 characters, with no slash.")]


class DomainTools(Tools):
    def list_domains(self) -> Result:
        """The domains, which are separate memories, and which of them is selected."""
        found = catalog.list_domains(self._store, among=self._session.reach)
        return {"domains": list(map(_described, found)), "currentDomain": self._session.domain}

    def select_domain(self, id: DomainId) -> Result:
        """Use this domain from now on, wherever a call names none."""
        choose = catalog.describe_domain if self._session.is_pinned else catalog.select_domain
        try:
            chosen = choose(self._store, self._domain(check_name(id)))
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
        return _described(
            catalog.create_domain(
                self._store, self._domain(check_name(id)), description, extra=extra
            )
        )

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
