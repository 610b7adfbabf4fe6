"""Forgets what is about something: lists the facts and messages, and then takes those confirmed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from textwrap import wrap

from epigraph.corrections import queries, rules
from epigraph.corrections.facts import withdraw_fact
from epigraph.corrections.results import ForgottenAbout, Item
from epigraph.corrections.rules import Excerpt, Said
from epigraph.curation.redaction import MAX_PHRASE_LENGTH, erase_messages, redact
from epigraph.errors import Conflict
from epigraph.identity.owner import owner_entity
from epigraph.model.payload import check_episode
from epigraph.model.text import digest
from epigraph.model.vocabulary import TIE
from epigraph.search.facts import fact_views_by_id
from epigraph.search.filters import Filters
from epigraph.search.results import Hit
from epigraph.search.rules.words import stems_in
from epigraph.search.search import search
from epigraph.storage import domains, episodes, redacted
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

_MAX_HITS = 200
_MAX_GUESSES = 3


def forget_about(
    store: Store,
    domain: str,
    query: str,
    *,
    items: Collection[str] | None = None,
    actor: str | None = None,
) -> ForgottenAbout:
    """Without `items` it only lists. Facts are withdrawn, and messages are erased for good."""
    found, is_guess = _find(store, domain, query)
    if items is None:
        return ForgottenAbout(list(found), is_guess, True, [])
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
    return ForgottenAbout(taken, is_guess, False, sorted(queued))


def _find(store: Store, domain: str, query: str) -> tuple[dict[Item, Excerpt | None], bool]:
    """Also whether they are only guesses, which are offered when nothing has the query's words."""
    kinds = ("fact", "episode", "entity")
    filters = Filters(history=True)
    hits = search(store, domain, query, kind=kinds, limit=_MAX_HITS, filters=filters).results
    asked = rules.core_stems(rules.telling_stems(query))
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        sure = [
            hit for hit in hits if asked and asked <= stems_in(f"{hit.text} {hit.subject or ''}")
        ]
        fact_ids = _facts_by_relation(tx, found, asked, hits)
        if items := _items(tx, found, asked, sure, fact_ids):
            return items, False
        guesses = [hit for hit in hits if hit.kind != "entity"][:_MAX_GUESSES]
        return _items(tx, found, asked, guesses, []), bool(guesses)


def _facts_by_relation(
    tx: Transaction, domain: Domain, asked: set[str], hits: Sequence[Hit]
) -> list[int]:
    """Of the people whom the query names, or else of the owner."""
    named = [hit for hit in hits if hit.kind == "entity" and asked & stems_in(hit.text)]
    people = [hit for hit in named if hit.type == "Person"]
    relations = rules.relations_asked(asked.difference(*(stems_in(hit.text) for hit in people)))
    subjects = [int(hit.id) for hit in people] or [*filter(None, [owner_entity(tx, domain)])]
    by_subject = queries.facts_by_relation(tx, domain.id, relations, subjects) if relations else {}
    # With no owner, "my address" is clear only if one person has an address.
    is_clear = subjects or len(by_subject) == 1
    return [number for own in by_subject.values() for number in own] if is_clear else []


def _items(
    tx: Transaction, domain: Domain, asked: set[str], hits: Sequence[Hit], fact_ids: list[int]
) -> dict[Item, Excerpt | None]:
    fact_ids = [*fact_ids, *(int(h.id) for h in hits if h.kind == "fact" and h.fact_kind != TIE)]
    views = {int(each.id or 0): each for each in fact_views_by_id(tx, fact_ids, 1)}
    said: dict[str, list[Said]] = defaultdict(list)
    names: dict[str, list[set[str]]] = defaultdict(lambda: [asked])
    supplied: dict[str, set[str]] = defaultdict(set)
    for source in queries.sources(tx, views):
        view = views[source.fact_id]
        # The episode may say it twice, as when an assistant repeats it.
        names[source.key].append(stems_in(target := view.target_name or view.literal or ""))
        if source.part is None:
            supplied[source.key].add(target)
        else:
            said[source.key].append(Said(source.part, source.quote, rules.telling_stems(view.fact)))
    for hit in hits:
        if hit.kind == "episode" and hit.quote and hit.quote.message and hit.id not in names:
            names[hit.id] = [asked]
            said[hit.id].append(Said(hit.quote.message - 1, hit.quote.text.strip("…"), asked))
    items: dict[Item, Excerpt | None] = {
        Item(f"fact:{number}", "fact", view.fact, view.episode, view.message): None
        for number, view in views.items()
        if not view.withdrawn
    }
    versions = redacted.versions(tx, episodes.ids_of(tx, domain.id, names))
    latest = {each.key: each for each in versions}
    for key, version in sorted(latest.items(), key=lambda pair: (pair[1].occurred_at, pair[0])):
        episode = check_episode(version.payload).episode
        own = list(rules.excerpts(episode, version.occurred_at, said[key], names[key]))
        if supplied[key] and not own:
            own = [Excerpt(0, sorted(supplied[key]), None)]
        for each in own:
            mark = digest([key, each.part, each.sentences]).replace("-", "")[:12]
            item = Item(
                f"message:{mark}", "message", " ".join(each.sentences), key, each.part or None
            )
            items[item] = each._replace(supplied=supplied[key])
    return items


def _erase(store: Store, domain: str, key: str, excerpt: Excerpt, actor: str | None) -> list[str]:
    """Returns the episodes that it queued."""
    done, texts = [], sorted(excerpt.supplied)
    if excerpt.whole_message is None:
        texts = list(dict.fromkeys([*excerpt.sentences, *texts]))
    else:
        done.append(erase_messages(store, domain, {key: [excerpt.whole_message]}, actor=actor))
    phrases = [
        phrase for text in texts for phrase in wrap(text, MAX_PHRASE_LENGTH) if stems_in(phrase)
    ]
    done += [
        redact(store, domain, each, confirm=True, among=[key], actor=actor) for each in phrases
    ]
    return [queued for each in done for queued in each.read_again]
