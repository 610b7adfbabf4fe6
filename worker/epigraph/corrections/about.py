"""Forgets what is about something: lists the facts and messages, and then takes those confirmed."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from textwrap import wrap
from typing import Literal

from epigraph.corrections import queries, rules
from epigraph.corrections.facts import withdraw_fact
from epigraph.corrections.rules import Excerpt, Said
from epigraph.curation.redaction import MAX_PHRASE_LENGTH, erase_messages, redact
from epigraph.errors import Conflict
from epigraph.model.payload import check_episode
from epigraph.model.text import digest
from epigraph.search.facts import fact_views_by_id
from epigraph.search.filters import Filters
from epigraph.search.hits import Hit
from epigraph.search.rules.small_talk import telling_words
from epigraph.search.rules.words import stems_in
from epigraph.search.search import search
from epigraph.storage import domains, episodes, redacted
from epigraph.storage.store import Store

_MAX_HITS = 50


@dataclass(frozen=True, slots=True)
class Item:
    """A fact, or the sentences of one message that are about it."""

    # A message's id changes with its text, so only what was shown can be confirmed.
    id: str
    kind: Literal["fact", "message"]
    # A message has none once it is erased.
    text: str | None
    episode: str | None = None
    message: int | None = None


@dataclass(frozen=True, slots=True)
class ForgottenAbout:
    """`read_again` is the episodes that are queued, and are out of view until they are done."""

    items: list[Item]
    dry_run: bool
    read_again: list[str]


def forget_about(
    store: Store,
    domain: str,
    query: str,
    *,
    items: Collection[str] | None = None,
    actor: str | None = None,
) -> ForgottenAbout:
    """Without `items` it only lists. Facts are withdrawn, and messages are erased for good."""
    found = _find(store, domain, query)
    if items is None:
        return ForgottenAbout(list(found), True, [])
    if unknown := set(items) - {each.id for each in found}:
        raise Conflict(f"{min(unknown)[:60]!r} is not among what the query finds now; list again")
    chosen = [each for each in found if each.id in items]
    queued: set[str] = set()
    # Facts are listed first, so each is withdrawn before its words go.
    for item in chosen:
        if excerpt := found[item]:
            queued.update(_erase(store, domain, item.episode or "", excerpt, actor))
        else:
            withdraw_fact(store, domain, item.id, actor=actor)
    taken = [replace(each, text=None) if found[each] else each for each in chosen]
    return ForgottenAbout(taken, False, sorted(queued))


def _find(store: Store, domain: str, query: str) -> dict[Item, Excerpt | None]:
    def best(kind: str) -> list[Hit]:
        filters = Filters(history=True)
        return search(store, domain, query, kind=kind, limit=_MAX_HITS, filters=filters).results

    facts, passages = [hit for hit in best("fact") if hit.fact_kind != "tie"], best("episode")
    least = rules.least_score([hit.score for hit in (*facts, *passages)])
    fact_ids = [int(hit.id) for hit in facts if hit.score >= least]
    asked = stems_in(" ".join(telling_words(query)))
    said: dict[str, list[Said]] = defaultdict(list)
    names: dict[str, list[set[str]]] = defaultdict(list)
    with store.transaction(snapshot=True) as tx:
        views = {int(each.id or 0): each for each in fact_views_by_id(tx, fact_ids, 1)}
        for source in queries.sources(tx, fact_ids):
            view = views[source.fact_id]
            # The episode may say it twice, as when an assistant repeats it.
            names[source.key].append(stems_in(view.target_name or view.literal or ""))
            if source.part is not None:
                said[source.key].append(Said(source.part, source.quote))
        for hit in passages:
            if hit.quote and hit.quote.message and (hit.score >= least or hit.id in names):
                names[hit.id].append(asked)
                if hit.id not in said and not asked <= stems_in(hit.quote.text):
                    said[hit.id].append(Said(hit.quote.message - 1, hit.quote.text.strip("…")))
        numbers = episodes.ids_of(tx, domains.find_or_empty(tx, domain).id, list(names))
        latest = {each.key: each for each in redacted.versions(tx, numbers)}
    found: dict[Item, Excerpt | None] = {
        Item(f"fact:{number}", "fact", view.fact, view.episode, view.message): None
        for number, view in views.items()
        if not view.withdrawn
    }
    for key, version in sorted(latest.items(), key=lambda pair: (pair[1].occurred_at, pair[0])):
        episode = check_episode(version.payload).episode
        for each in rules.excerpts(episode, version.occurred_at, said[key], names[key]):
            mark = digest([key, each.part, each.sentences]).replace("-", "")[:12]
            found[Item(f"message:{mark}", "message", " ".join(each.sentences), key, each.part)] = (
                each
            )
    return found


def _erase(store: Store, domain: str, key: str, excerpt: Excerpt, actor: str | None) -> list[str]:
    """Returns the episodes that it queued."""
    if excerpt.whole_message is not None:
        return erase_messages(store, domain, {key: [excerpt.whole_message]}, actor=actor).read_again
    phrases = [
        p for each in excerpt.sentences for p in wrap(each, MAX_PHRASE_LENGTH) if stems_in(p)
    ]
    done = [redact(store, domain, p, confirm=True, among=[key], actor=actor) for p in phrases]
    return [queued for each in done for queued in each.read_again]
