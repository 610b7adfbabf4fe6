"""Puts reviewers' decisions back. They name references, which the episodes will bring to life."""

from collections.abc import Collection, Sequence
from typing import Annotated
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, model_validator

from epigraph.graph import publication
from epigraph.identity import promotion
from epigraph.identity.queries import decisions as queries
from epigraph.identity.queries import references
from epigraph.identity.rules.clusters import Verdict
from epigraph.identity.rules.references import Reference
from epigraph.model.text import clean
from epigraph.storage import domains
from epigraph.storage.change import Change
from epigraph.storage.store import Store

_Text = Annotated[str, BeforeValidator(lambda text: clean(text) if isinstance(text, str) else text)]


class _Named(BaseModel):
    type: _Text
    name: _Text
    identifiers: tuple[_Text, ...] = ()
    births: tuple[_Text, ...] = ()
    channel: _Text | None = None
    speaker: UUID | None = None
    single: UUID | None = None
    unnamed: UUID | None = None
    correction: _Text | None = None
    # One of the episodes that hold it.
    episode: _Text | None = None

    @model_validator(mode="after")
    def _names_someone(self) -> "_Named":
        if not (self.name or self.identifiers):
            raise ValueError("needs a name or an identifier")
        return self

    @property
    def reference(self) -> Reference:
        marks = self.speaker, self.single, self.unnamed
        speaker, single, unnamed = (str(mark) if mark else None for mark in marks)
        said = self.type, self.name, self.identifiers, self.births, self.channel
        return Reference(*said, speaker, single, unnamed, self.correction)


class ExportedDecision(BaseModel):
    verdict: Verdict
    reviewer: _Text
    decided_at: AwareDatetime
    a: list[_Named] = Field(min_length=1)
    b: list[_Named] = Field(min_length=1)


def load_decisions(store: Store, domain: str, decisions: Sequence[ExportedDecision]) -> None:
    """Leaves out one that the domain has already, or has overruled since."""
    if not decisions:
        return
    named = [each for decision in decisions for each in (*decision.a, *decision.b)]
    with store.transaction() as tx:
        change = Change.of(tx, domains.lock(tx, domains.require(tx, domain).id))
        ids = references.ensure(tx, change.domain.id, (each.reference for each in named))

        def numbers(side: list[_Named]) -> set[int]:
            return {ids[each.reference.fingerprint] for each in side}

        sided = [(each, numbers(each.a), numbers(each.b)) for each in decisions]
        new = [(d, a, b) for d, a, b in sided if not queries.exists_since(tx, a, b, d.decided_at)]
        for decision, a, b in new:
            row = {"domain_id": change.domain.id, **decision.model_dump(exclude={"a", "b"})}
            queries.insert(tx, row, a, b)
        # What is in the graph already follows now; the rest will as it is published.
        keys = {each.episode for each in named if each.single and each.episode}
        promotion.promote_again(change, queries.episodes_by_key(tx, change.domain.id, keys))
        for stored in references.by_ids(tx, set(ids.values())):
            if stored.entity_id:
                change.references.add(stored.id)
                change.entities.add(stored.entity_id)
        publication.recompute(change)


def drop_erased(
    store: Store, domain: str, decisions: Sequence[ExportedDecision], forgotten: Collection[str]
) -> None:
    """A name that was erased here must not come back on a decision."""
    named = [x.reference for d in decisions for x in (*d.a, *d.b) if x.episode in forgotten]
    if named:
        with store.transaction() as tx:
            found = domains.lock(tx, domains.require(tx, domain).id)
            references.delete_unmentioned(tx, set(references.ensure(tx, found.id, named).values()))
