"""The client's methods that organise, correct and forget."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from epigraph.client.base import ClientBase

if TYPE_CHECKING:
    from epigraph.curation.results import (
        AuditEntry,
        Capacity,
        CrossReference,
        Forgotten,
        Link,
        Restored,
        Traversal,
        Updated,
    )
    from epigraph.intake.results import RecordReceipt


class CurationMethods(ClientBase):
    def add_record(
        self,
        /,
        topic: str,
        *,
        context: str | None = None,
        decisions: Sequence[str] = (),
        rationale: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        source: str | None = None,
        domain: str | None = None,
        **fields: Any,
    ) -> RecordReceipt:
        """Queues a structured record. `fields` are an episode's others, such as `id` or `tags`."""
        from epigraph.intake.records import add_record

        fields.update(topic=topic, context=context, decisions=decisions, rationale=rationale)
        fields.update(metadata=metadata and dict(metadata), source=source)
        return add_record(self._store, self._domain(domain), fields)

    def update(
        self,
        /,
        id: str,
        *,
        if_version: int | None = None,
        domain: str | None = None,
        **changes: Any,
    ) -> Updated:
        """Queues a version in which only these fields differ. None removes a field.

        `metadata` changes key by key; every other field, `tags` too, is replaced whole. With
        `if_version`, it raises Conflict if the episode is at another version.
        """
        from epigraph.curation.update import update

        return update(self._store, self._domain(domain), id, changes, if_version=if_version)

    def forget(
        self,
        selector: str,
        *,
        hard: bool = False,
        dry_run: bool = False,
        confirm: bool = False,
        domain: str | None = None,
    ) -> Forgotten:
        """Forgets what a selector such as `episode:ID`, `thread:T` or `fact:ID` means, at once.

        Several episodes, or erasing with `hard`, raise Conflict without `confirm`.
        """
        from epigraph.corrections.selectors import forget

        name = self._domain(domain)
        return forget(self._store, name, selector, hard=hard, dry_run=dry_run, confirm=confirm)

    def restore(self, *ids: str, domain: str | None = None) -> Restored:
        """Queues softly forgotten episodes again, all or none."""
        from epigraph.curation.forget import restore

        return restore(self._store, self._domain(domain), *ids)

    def apply_retention(self, *, domain: str | None = None) -> int:
        """Does now what beat does on its schedule. Returns how many episodes went."""
        from epigraph.curation import retention

        return retention.apply(self._store, self._domain(domain))

    def capacity(self, *, domain: str | None = None) -> Capacity:
        """How much the domain holds, how long it keeps it, and how much it has forgotten."""
        from epigraph.curation.capacity import capacity

        return capacity(self._store, self._domain(domain))

    def audit_log(
        self,
        *,
        actions: Collection[str] = (),
        id: str | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        limit: int = 50,
        domain: str | None = None,
    ) -> list[AuditEntry]:
        """The changes to the domain, or to the episode `id`, newest first."""
        from epigraph.curation.audit import audit_log

        return audit_log(
            self._store,
            self._domain(domain),
            actions=actions,
            episode_id=id,
            since=since,
            until=until,
            limit=limit,
        )

    def link(
        self,
        source: str,
        target: str,
        type: str = "relates_to",
        strength: float = 1.0,
        *,
        domain: str | None = None,
    ) -> Link:
        """Links two episodes, with a strength from 0 to 1. Linking again sets the strength."""
        from epigraph.curation.links import link

        return link(self._store, self._domain(domain), source, target, type, strength)

    def refer(
        self,
        source: str,
        target_domain: str,
        target: str,
        description: str | None = None,
        *,
        bidirectional: bool = False,
        domain: str | None = None,
    ) -> CrossReference:
        """Points from an episode to one in another domain, and with `bidirectional` back."""
        from epigraph.curation.links import refer

        ends = (self._domain(domain), source, target_domain, target)
        return refer(self._store, *ends, description, bidirectional=bidirectional)

    def unlink(
        self,
        source: str,
        target: str,
        *,
        type: str | None = None,
        target_domain: str | None = None,
        domain: str | None = None,
    ) -> int:
        """Removes links, or with `target_domain` a reference. Returns how many."""
        from epigraph.curation.links import unlink

        name = self._domain(domain)
        return unlink(self._store, name, source, target, type=type, target_domain=target_domain)

    def traverse(
        self,
        id: str,
        *,
        depth: int = 2,
        types: Collection[str] = (),
        min_strength: float = 0.0,
        within: Collection[str] | None = None,
        limit: int = 100,
        domain: str | None = None,
    ) -> Traversal:
        """The episodes that links and references lead to, nearest first.

        `within` names the only other domains that it may enter.
        """
        from epigraph.curation.traversal import traverse

        return traverse(
            self._store,
            self._domain(domain),
            id,
            depth=depth,
            types=types,
            min_strength=min_strength,
            within=within,
            limit=limit,
        )
