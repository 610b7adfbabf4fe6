"""States a corrected or added fact as an episode of its own, and publishes that at once.

As an episode it is exported, searched, forgotten and erased like any other.
"""

from datetime import datetime
from typing import Any, NamedTuple

from epigraph.corrections import queries
from epigraph.errors import Conflict, InvalidInput
from epigraph.extraction.rules.mentions import read_episode
from epigraph.facts.rules.statements import assertion_row
from epigraph.graph import publication
from epigraph.identity.lookup import entity_views, find_entities, survivors
from epigraph.identity.promotion import promote_staged
from epigraph.model.chunks import parts_of
from epigraph.model.mention import mention_row
from epigraph.model.payload import check_episode
from epigraph.storage import episodes
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


class Party(NamedTuple):
    """One end of the fact: an entity that is known, or a new one."""

    entity_id: int | None
    entity: dict[str, str]
    # For one that is known as a speaker, the channel in which it speaks.
    is_speaker: bool = False
    channel: str | None = None


def known_party(tx: Transaction, domain: Domain, entity_id: int) -> Party:
    """Names the entity so that the episode's mention resolves to it, and not to a namesake."""
    view, naming = entity_views(tx, [entity_id])[entity_id], queries.naming(tx, entity_id)
    if naming and naming.is_speaker:
        entity = {"name": naming.name or view.name, "type": view.type, **naming.given}
        return Party(entity_id, entity, True, naming.channel)
    entity = {"name": view.name, "type": view.type}
    if find_entities(tx, domain, view.name) != [entity_id]:
        own = (a for a in view.aliases if a.type in ("email", "phone", "handle") and not a.shared)
        entity |= {alias.type: alias.value for alias in own}
    return Party(entity_id, entity)


def state(
    tx: Transaction,
    domain: Domain,
    key: str,
    at: datetime,
    ends: tuple[Party, Party | str],
    fact: dict[str, Any],
) -> int:
    """Returns the episode's id. It stays queued, and the stages then give it its vectors."""
    source, target = ends
    parties = [source] if isinstance(target, str) else [source, target]
    if isinstance(target, Party) and target.entity["name"] == source.entity["name"]:
        parties = [p._replace(entity=p.entity | {"key": f"{n}"}) for n, p in enumerate(parties)]
    names = [party.entity.get("key", party.entity["name"]) for party in parties]
    payload: dict[str, Any] = {
        "id": key,
        "occurred_at": at.isoformat(),
        "tags": ["correction"],
        "entities": [party.entity for party in parties],
        "facts": [
            {name: value for name, value in fact.items() if value not in (None, False)}
            | {"source": names[0], "target": target if isinstance(target, str) else names[1]}
        ],
    }
    if speaking := next((party for party in parties if party.is_speaker), None):
        speaker = {name: value for name, value in speaking.entity.items() if name != "type"}
        payload |= {"channel": speaking.channel, "messages": [{"speaker": speaker, "text": ""}]}
    try:
        checked = check_episode(payload)
    except InvalidInput as error:
        raise InvalidInput(error.reason, (error.field or "").partition(".")[2] or None) from None
    episodes.append(tx, domain, [checked])
    episode_id = episodes.require(tx, domain, key).id
    version_id = queries.first_version(tx, episode_id)
    parts = parts_of(checked.episode, at)
    mentions, statements = read_episode(checked.episode, parts, at, [], domain.vocabulary)
    if not statements:
        raise InvalidInput("is the fact's own subject, or does not fit the attribute", "target")
    shared = {"episode_id": episode_id, "version_id": version_id, "state": "staged"}
    ids = tx.new_ids("episode_entity_mentions", len(mentions))
    id_of = {mention.slot: number for mention, number in zip(mentions, ids, strict=True)}
    tx.insert(
        "episode_entity_mentions",
        [
            shared | {"id": id_of[m.slot], "occurred_at": at} | mention_row(m, domain.id)
            for m in mentions
        ],
    )
    tx.insert(
        "episode_relationship_mentions", [shared | assertion_row(key, s, id_of) for s in statements]
    )
    promote_staged(tx, {domain.id: domain}, [episode_id])
    publication.publish(tx, {domain.id: domain}, {episode_id: version_id})
    meant = survivors(tx, domain, [party.entity_id for party in parties if party.entity_id])
    if not queries.entities_in(tx, episode_id).issuperset(meant.values()):
        raise Conflict(
            "nothing tells this entity from its namesakes, so the fact could go to another; "
            "give it an email, a phone or a name of its own first"
        )
    return episode_id
