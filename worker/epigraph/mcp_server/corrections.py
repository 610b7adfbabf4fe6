"""Tools that put one fact, entity or phrase right. Their docstrings are what an agent reads."""

from typing import Annotated

from pydantic import Field

from epigraph.corrections import about, facts
from epigraph.corrections.results import Correction
from epigraph.corrections.selectors import undo_any
from epigraph.curation.redaction import redact
from epigraph.mcp_server.graph import Entity, brief_fact
from epigraph.mcp_server.session import ACTOR, Domain, Result, Time, Tools
from epigraph.model.plain_data import as_data
from epigraph.review.correction import correct_entity

FactId = Annotated[str, Field(description="From get_entity_facts.", coerce_numbers_to_str=True)]
Value = Annotated[str | None, Field(description="An amount, such as 20 mg.")]


class CorrectionTools(Tools):
    def forget_fact(self, id: FactId, dryRun: bool = False, domain: Domain = None) -> Result:
        """Withdraw one fact that was never true. Its memories and their other facts stay."""
        name = self._domain(domain)
        return _brief(facts.withdraw_fact(self._store, name, id, dry_run=dryRun, actor=ACTOR))

    def correct_fact(
        self,
        id: FactId,
        target: str | None = None,
        value: Value = None,
        validAt: Time = None,
        invalidAt: Time = None,
        ended: Annotated[bool, Field(description="It was true until now.")] = False,
        dryRun: bool = False,
        domain: Domain = None,
    ) -> Result:
        """Change one fact's target, value or dates, or end it."""
        done = facts.correct_fact(
            self._store,
            self._domain(domain),
            id,
            target=target,
            value=value,
            valid_at=validAt,
            invalid_at=invalidAt,
            ended=ended,
            dry_run=dryRun,
            actor=ACTOR,
        )
        return _brief(done)

    def add_fact(
        self,
        source: Entity,
        relation: Annotated[str, Field(description="Such as LIVES_IN.")],
        target: str,
        value: Value = None,
        validAt: Time = None,
        invalidAt: Time = None,
        dryRun: bool = False,
        domain: Domain = None,
    ) -> Result:
        """Add one fact exactly as given."""
        done = facts.add_fact(
            self._store,
            self._domain(domain),
            source,
            relation,
            target,
            value=value,
            valid_at=validAt,
            invalid_at=invalidAt,
            dry_run=dryRun,
            actor=ACTOR,
        )
        return _brief(done)

    def correct_entity(
        self,
        entity: Entity,
        name: str | None = None,
        type: str | None = None,
        dryRun: bool = False,
        domain: Domain = None,
    ) -> Result:
        """Rename or retype a person or thing. The old name still finds it."""
        within = self._domain(domain)
        done = correct_entity(
            self._store, within, entity, name=name, type=type, dry_run=dryRun, actor=ACTOR
        )
        return dict(as_data(done))

    def undo_correction(self, id: str, domain: Domain = None) -> Result:
        """Take back a correction of a fact or an entity, by the id that it returned."""
        undo_any(self._store, self._domain(domain), id, actor=ACTOR)
        return {"success": True, "id": id}

    def redact_text(self, text: str, dryRun: bool = False, domain: Domain = None) -> Result:
        """Erase a phrase from every memory, and keep the rest of each. It cannot be undone."""
        name = self._domain(domain)
        done = redact(self._store, name, text, dry_run=dryRun, confirm=True, actor=ACTOR)
        return dict(as_data(done))

    def forget_about(
        self,
        query: Annotated[str, Field(description="Such as: my address")],
        items: Annotated[list[str] | None, Field(description="Ids from the first call.")] = None,
        domain: Domain = None,
    ) -> Result:
        """Forget a subject, in two calls. The first lists facts and messages, and changes nothing.

        The second, with the same query and the items that are meant, takes those for good.
        """
        name = self._domain(domain)
        return dict(as_data(about.forget_about(self._store, name, query, items=items, actor=ACTOR)))


def _brief(done: Correction) -> Result:
    return {
        "id": done.id,
        "dry_run": done.dry_run,
        "summary": done.summary,
        "removed": [brief_fact(fact) for fact in done.removed],
        "added": [brief_fact(fact) for fact in done.added],
    }
