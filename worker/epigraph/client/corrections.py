"""The client's methods that put one fact, entity or phrase right."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from epigraph.client.base import ClientBase

if TYPE_CHECKING:
    from epigraph.corrections.results import Correction, ForgottenAbout
    from epigraph.curation.results import Redacted
    from epigraph.review.results import EntityCorrection


class CorrectionMethods(ClientBase):
    def add_fact(
        self,
        source: str,
        relation: str,
        target: str,
        *,
        value: str | None = None,
        valid_at: str | None = None,
        invalid_at: str | None = None,
        dry_run: bool = False,
        domain: str | None = None,
    ) -> Correction:
        """Adds one fact, which holds at once. A name that is not known makes a new entity."""
        from epigraph.corrections.facts import add_fact

        return add_fact(
            self._store,
            self._domain(domain),
            source,
            relation,
            target,
            value=value,
            valid_at=valid_at,
            invalid_at=invalid_at,
            dry_run=dry_run,
        )

    def correct_fact(
        self,
        fact_id: str,
        *,
        target: str | None = None,
        value: str | None = None,
        valid_at: str | None = None,
        invalid_at: str | None = None,
        ended: bool = False,
        dry_run: bool = False,
        domain: str | None = None,
    ) -> Correction:
        """Changes a fact's target, value or dates, or ends it. `forget("fact:ID")` withdraws it."""
        from epigraph.corrections.facts import correct_fact

        return correct_fact(
            self._store,
            self._domain(domain),
            fact_id,
            target=target,
            value=value,
            valid_at=valid_at,
            invalid_at=invalid_at,
            ended=ended,
            dry_run=dry_run,
        )

    def correct_entity(
        self,
        entity: str,
        *,
        name: str | None = None,
        type: str | None = None,
        dry_run: bool = False,
        domain: str | None = None,
    ) -> EntityCorrection:
        """Renames or retypes an entity. The old name still finds it, and `undo` takes it back."""
        from epigraph.review.correction import correct_entity

        within = self._domain(domain)
        return correct_entity(self._store, within, entity, name=name, type=type, dry_run=dry_run)

    def corrections(
        self, *, limit: int = 50, offset: int = 0, domain: str | None = None
    ) -> list[Correction]:
        """The corrections of facts, latest first."""
        from epigraph.corrections.log import list_corrections

        return list_corrections(self._store, self._domain(domain), limit, offset)

    def undo_correction(self, correction_id: str, *, domain: str | None = None) -> Correction:
        """Takes back the withdrawal, change or addition of a fact."""
        from epigraph.corrections.log import undo_correction

        return undo_correction(self._store, self._domain(domain), correction_id)

    def redact(
        self, text: str, *, dry_run: bool = False, confirm: bool = False, domain: str | None = None
    ) -> Redacted:
        """Erases a phrase from every episode for good. It raises Conflict without `confirm`."""
        from epigraph.curation.redaction import redact

        return redact(self._store, self._domain(domain), text, dry_run=dry_run, confirm=confirm)

    def forget_about(
        self, query: str, *, items: Collection[str] | None = None, domain: str | None = None
    ) -> ForgottenAbout:
        """Lists the facts and messages about something. With some of their ids, takes those.

        Facts are withdrawn, and messages are erased for good.
        """
        from epigraph.corrections.about import forget_about

        return forget_about(self._store, self._domain(domain), query, items=items)
