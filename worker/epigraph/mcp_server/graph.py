"""Tools that answer from the graph. Their docstrings are what an agent reads."""

from typing import Annotated

from pydantic import Field

from epigraph.mcp_server.session import Domain, Result, Time, Tools
from epigraph.model.plain_data import as_data
from epigraph.profile.profile import context_with_profile
from epigraph.search.context import context_for
from epigraph.search.facts import facts_of
from epigraph.search.filters import Filters
from epigraph.search.results import FactView
from epigraph.search.summaries import summarize

_MAX_SOURCES = 10
_DETAILS = ("value", "denied", "withdrawn", "speaker", "source_type", "message", "quote")

Entity = Annotated[str, Field(description="A name, an email, a phone number or an entity's id.")]
Tokens = Annotated[int, Field(ge=1, le=100_000)]


class Knowing(Tools):
    def get_entity_facts(
        self,
        entity: Entity,
        asOf: Time = None,
        knownAt: Time = None,
        history: Annotated[bool, Field(description="Facts that have ended too.")] = False,
        maxResults: Annotated[int, Field(ge=1, le=10_000)] = 200,
        domain: Domain = None,
    ) -> Result:
        """What is true of a person or thing now, or was at asOf, with the memories that say so.

        knownAt answers from what had been stored by then. Namesakes are all listed.
        """
        name = self._domain(domain)
        found = facts_of(self._store, name, entity, as_of=asOf, known_at=knownAt, history=history)
        return {
            "entities": as_data(found.entities),
            "facts": [brief_fact(fact) for fact in found.facts[:maxResults]],
            "truncated": len(found.facts) > maxResults,
        }

    def get_context(
        self,
        question: str,
        maxTokens: Tokens = 1000,
        asOf: Time = None,
        domain: Domain = None,
        profile: Annotated[bool, Field(description="Begin with the user's profile.")] = False,
    ) -> Result:
        """The facts and quotes that best answer a question, within a token budget. Start here."""
        name, filters = self._domain(domain), Filters(as_of=asOf)
        find = context_with_profile if profile else context_for
        found = find(self._store, name, question, max_tokens=maxTokens, filters=filters)
        return dict(as_data(found))

    def summarize_memories(
        self,
        thread: str | None = None,
        entity: Entity | None = None,
        after: Time = None,
        before: Time = None,
        maxTokens: Tokens = 300,
        domain: Domain = None,
    ) -> Result:
        """Summarize a thread, an entity or a time range, with the memories that it rests on."""
        summary = summarize(
            self._store,
            self._domain(domain),
            thread=thread,
            entity=entity,
            since=after,
            until=before,
            max_tokens=maxTokens,
        )
        return dict(as_data(summary))


def brief_fact(fact: FactView) -> Result:
    return {
        "id": fact.id,
        "source": fact.source_name,
        "source_id": fact.source,
        "relation": fact.relation,
        "target": fact.target_name or fact.literal,
        "fact": fact.fact,
        "valid_at": fact.valid_at,
        "invalid_at": fact.invalid_at,
        "confidence": fact.confidence,
        "episodes": fact.episodes[:_MAX_SOURCES],
        "kind": fact.kind,
        # Only those that it has, to spare an agent's context.
        **{name: value for name in _DETAILS if (value := getattr(fact, name))},
    }
