"""The client's methods for domains, their templates and models, and API keys."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, Literal

from epigraph.client.base import ClientBase

if TYPE_CHECKING:
    from epigraph.domains.results import (
        DeletedDomain,
        DomainView,
        Key,
        NewKey,
        Reembedding,
        Reextraction,
        Template,
    )
    from epigraph.review.results import Preview


class AdminMethods(ClientBase):
    def create_domain(self, /, name: str, description: str = "", **policy: Any) -> DomainView:
        """Takes the settings that `change_domain` does. Raises Conflict if it exists."""
        from epigraph.domains.catalog import create_domain

        return create_domain(self._store, name, description, **policy)

    def change_domain(
        self, /, name: str, description: str | None = None, **policy: Any
    ) -> DomainView:
        """Changes only what is given.

        It takes any of a domain's settings, such as `owner`, `types` or `retention_days`. None
        turns a limit off.
        """
        from epigraph.domains.catalog import change_domain

        return change_domain(self._store, name, description, **policy)

    def preview_settings(self, /, name: str, **policy: Any) -> Preview:
        """What `change_domain` would merge and split. Nothing changes."""
        from epigraph.domains.settings import try_out

        return try_out(self._store, name, policy, whole=False)

    def list_domains(
        self, *, after: str | None = None, limit: int | None = None
    ) -> list[DomainView]:
        """By name. For the next page, pass the last name as `after`."""
        from epigraph.domains.catalog import list_domains

        return list_domains(self._store, after=after, limit=limit)

    def describe_domain(self, name: str | None = None) -> DomainView:
        """Its description, size and settings."""
        from epigraph.domains.catalog import describe_domain

        return describe_domain(self._store, self._domain(name))

    def select_domain(self, name: str) -> DomainView:
        """Makes it the domain to use when none is named.

        That is remembered in this user's home, or by a client with a `url` until it is dropped.
        """
        from epigraph.domains.catalog import select_domain

        return select_domain(self._store, name)

    def delete_domain(self, name: str, *, confirm: bool = False) -> DeletedDomain:
        """Erases the domain and all that it holds. Raises Conflict without `confirm`."""
        from epigraph.domains.catalog import delete_domain

        return delete_domain(self._store, name, confirm=confirm)

    def templates(self) -> list[Template]:
        """The settings that new domains start with."""
        from epigraph.domains.templates import list_templates

        return list_templates(self._store)

    def set_template(self, settings: Mapping[str, Any], *, prefix: str = "") -> Template:
        """For new domains whose names begin with `prefix`. Empty `settings` remove it."""
        from epigraph.domains.templates import set_template

        return set_template(self._store, settings, prefix)

    def retry_all(self) -> dict[str, list[str]]:
        """Queues the failed episodes of every domain again, and returns their ids by domain."""
        from epigraph.pipeline.status import retry_everywhere

        return retry_everywhere(self._store)

    def reextract(self, *, domain: str | None = None) -> Reextraction:
        """Has the extractor that is set now read every episode again. This calls the model."""
        from epigraph.domains.reprocess import reextract

        return reextract(self._store, self._domain(domain))

    def reembed(self, *, domain: str | None = None) -> Reembedding:
        """Changes the domain over to the embedder that is set now."""
        from epigraph.domains.reprocess import reembed

        return reembed(self._store, self._domain(domain))

    def create_key(
        self,
        name: str = "",
        *,
        domains: Collection[str] | None = None,
        access: Literal["read", "write", "admin"] = "write",
    ) -> NewKey:
        """The result's `key` is never shown again. Without `domains`, it reaches all."""
        from epigraph.domains import keys

        return keys.create(self._store, name, domains, access)

    def list_keys(self, *, reaching: str | None = None) -> list[Key]:
        """All of them, or those that reach one domain, without their secrets."""
        from epigraph.domains import keys

        return keys.list_keys(self._store, reaching)

    def revoke_key(self, id: str) -> Key:
        """At once and for good."""
        from epigraph.domains import keys

        return keys.revoke(self._store, id)
