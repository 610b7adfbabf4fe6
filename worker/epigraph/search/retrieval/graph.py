"""Finds the entities and facts that match a query, or that are tied to those it names."""

from dataclasses import dataclass

from epigraph.identity.lookup import find_entities
from epigraph.search.retrieval import words
from epigraph.search.retrieval.probe import Probe
from epigraph.search.retrieval.words import Corpus, WordSearch
from epigraph.search.rules.query import name_words
from epigraph.search.rules.ranking import Match, rank
from epigraph.storage.database import Transaction

_MAX_NAMED = 10
_MAX_LOOKUPS = 5
_FACTS_A_SIDE = 40
_SECOND_HOP = 0.4
_LEADING = 10
_HAS = "ts_match_vq(t.words, {})"


@dataclass(frozen=True, slots=True)
class Found:
    match: Match
    score: float
    # Of a fact, its source and its target.
    ends: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Named:
    names: dict[int, str]
    people: list[str]
    # The entities whose names share a word with the query, and how those were counted.
    alike: list[int]
    counts: words.Counts


def name_entities(tx: Transaction, probe: Probe) -> Named:
    """Those that the query names: in full, by a person's given name, or by an alias."""
    counts = words.count(tx, probe.scope, "entities", probe.terms)
    corpus = Corpus("entities", "true", probe.parameters)
    search = WordSearch(corpus, probe.terms, counts, words.weigh(probe.terms, counts))
    alike = search.best(tx, probe.pool, 1)
    select = """SELECT id, name, type, ARRAY(
            SELECT lexeme FROM unnest(words) WHERE positions IS NOT NULL ORDER BY positions
        ) AS stems FROM epigraph.entities WHERE id = ANY(%(ids)s::bigint[])
        ORDER BY array_position(%(ids)s::bigint[], id)"""
    rows = tx.all(select, ids=alike)
    found = [row for row in rows if probe.terms.stems.issuperset(row.stems)]
    taken = {stem for row in found for stem in row.stems}
    free = probe.terms.stems - taken
    found += [row for row in rows if row.type == "Person" and row.stems[0] in free]
    explained = {word for row in found for word in name_words(row.name)}
    others = [name for name in probe.query.possible_names if not name_words(name) <= explained]
    aliased = [
        entity_id
        for name in others[:_MAX_LOOKUPS]
        # A small number would be taken for an entity's id.
        if not (name.isdigit() and len(name) < 7)
        for entity_id in find_entities(tx, probe.scope.domain, name)
    ]
    found = [*tx.all(select, ids=aliased), *found][:_MAX_NAMED]
    people = [row.name for row in found if row.type == "Person"]
    return Named({row.id: row.name for row in found}, people, alike, counts)


def find_facts(tx: Transaction, probe: Probe) -> list[Found]:
    """Best first."""
    conditions = [probe.scope.holds, *probe.obeys(_HAS)]
    if probe.scope.parameters["type"]:
        conditions.append(
            """(t.relation = upper(%(type)s) OR lower(%(type)s) IN (
            SELECT lower(type) FROM epigraph.entities WHERE id IN (t.source_id, t.target_id)))"""
        )
    corpus = _corpus(tx, probe, "relationships", conditions, "relationship", "fact_id")
    counts = words.count(tx, probe.scope, "relationships", probe.terms)
    if not counts.total:
        return []
    search = WordSearch(corpus, probe.terms, counts, words.weigh(probe.terms, counts))
    nearest = probe.nearest(tx, corpus, "fact")
    own = _facts_of(tx, corpus, set(probe.named), _FACTS_A_SIDE)
    beyond = sorted({end for ends in own.values() for end in ends} - set(probe.named))
    ties = dict.fromkeys(_facts_of(tx, corpus, set(beyond[:_LEADING]), 3), _SECOND_HOP)
    ties |= dict.fromkeys(own, 1.0)
    rows = probe.measure(
        tx,
        search,
        "fact",
        # Its wording may say "I" or "she", so the names at its ends count as its words.
        """SELECT id, source_id, target_id, holds_from, words || (
            SELECT ts_delete(words, tsvector_to_array(f.words)) FROM epigraph.entities
            WHERE id = f.source_id) AS words
        FROM epigraph.relationships f WHERE id = ANY(%(ids)s::bigint[])""",
        {*search.best(tx, probe.graph_pool, probe.limit), *nearest.ids, *ties},
        "t.id, t.source_id, t.target_id, least(t.holds_from, now()) AS at",
    )
    ends = {row.id: tuple(filter(None, (row.source_id, row.target_id))) for row in rows}
    matches = {}
    for row in rows:
        tie = 1.0 if probe.named.keys() & ends[row.id] else ties.get(row.id, 0.0)
        matches[row.id] = Match(row.id, row.score, row.has_every_word, row.similarity, tie, row.at)
    scores = rank(list(matches.values()), nearest.background)
    return [Found(matches[each], score, ends[each]) for each, score in scores.items()]


def _facts_of(
    tx: Transaction, corpus: Corpus, entity_ids: set[int], each: int
) -> dict[int, tuple[int, ...]]:
    """Some facts of each entity, with their ends."""
    if not entity_ids:
        return {}
    sides = " UNION ALL ".join(
        f"""(SELECT id, source_id, target_id FROM (
            SELECT * FROM epigraph.relationships WHERE {side} = given.id LIMIT {each * 10}) t
        WHERE {corpus.condition} LIMIT {each})"""
        for side in ("source_id", "target_id")
    )
    rows = tx.all(
        f"SELECT f.* FROM unnest(%(ids)s::bigint[]) given (id), LATERAL ({sides}) f",
        **corpus.parameters,
        ids=entity_ids,
    )
    return {row.id: tuple(filter(None, (row.source_id, row.target_id))) for row in rows}


def find_matching_entities(
    tx: Transaction, probe: Probe, named: Named, facts: list[Found]
) -> list[Found]:
    """Best first. Those at the ends of the best facts are among them."""
    conditions = ["t.name IS NOT NULL", *probe.obeys(_HAS)]
    if probe.scope.parameters["type"]:
        conditions.append("lower(t.type) = lower(%(type)s)")
    corpus = _corpus(tx, probe, "entities", conditions, "entity", "entity_id")
    search = WordSearch(corpus, probe.terms, named.counts, words.weigh(probe.terms, named.counts))
    is_filtered = corpus.condition != conditions[0]
    alike = search.best(tx, probe.graph_pool, probe.limit) if is_filtered else named.alike
    nearest = probe.nearest(tx, corpus, "entity")
    ties = {end: fact.score for fact in reversed(facts[:_LEADING]) for end in fact.ends}
    ties |= dict.fromkeys(probe.named, 1.0)
    rows = probe.measure(
        tx,
        search,
        "entity",
        f"""SELECT id, words FROM epigraph.entities t
        WHERE id = ANY(%(ids)s::bigint[]) AND ({corpus.condition}) IS TRUE""",
        {*alike, *nearest.ids, *ties},
    )
    matches = {}
    for row in rows:
        match = Match(row.id, row.score, row.has_every_word, row.similarity, ties.get(row.id, 0.0))
        if row.id in probe.named:
            # An alias shares no word with the name, and stands for it all the same.
            match.words = max(match.words, 1 / len(probe.query.text.split()))
        matches[row.id] = match
    scores = rank(list(matches.values()), nearest.background)
    return [Found(matches[each], score) for each, score in scores.items()]


def _corpus(
    tx: Transaction, probe: Probe, table: str, conditions: list[str], kind: str, column: str
) -> Corpus:
    """The rows that meet the conditions, and that an episode within the filters mentions."""
    of_source = " AND ".join(probe.scope.of_source)
    if not of_source:
        return Corpus(table, " AND ".join(conditions), probe.parameters)
    mentions = f"epigraph.episode_{kind}_mentions m"
    has_source = f"""(SELECT true FROM {mentions} WHERE m.{column} = t.id AND m.state = 'live'
        AND (SELECT {of_source} FROM epigraph.episode_versions v WHERE v.id = m.version_id)
        LIMIT 1)"""
    corpus = probe.narrowed(
        tx,
        Corpus(table, " AND ".join([*conditions, has_source]), probe.parameters),
        f"{probe.scope.among_versions} AND {of_source}",
        f"""LATERAL (SELECT {column} FROM {mentions}
            WHERE v.is_live AND m.episode_id = v.episode_id AND m.state = 'live'
            AND {column} + 0 IS NOT NULL OFFSET 0) t (id)""",
    )
    if corpus.ids is None:
        return corpus
    # An entity may have a great many mentions to look through, and the list has the answer.
    is_listed = "t.id + 0 = ANY(%(listed)s::bigint[])"
    parameters = {**corpus.parameters, "listed": set(corpus.ids)}
    return Corpus(table, " AND ".join([*conditions, is_listed]), parameters, ids=corpus.ids)
