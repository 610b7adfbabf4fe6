"""A query's words as the index spells them, and which rows to ask the index for."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from epigraph.model.text import UNSPACED
from epigraph.search.rules.query import Query

# A stem, or several that must follow one another.
Term = tuple[str, ...]

# How many rows a search by words aims to score.
EXPECTED_ROWS = 600

_MAX_TERMS = 24
_MAX_RUN = 50
_HANGUL = re.compile("[\uac00-\ud7a3]")


class Stems(NamedTuple):
    """Of one word or phrase of a query."""

    piece: str
    # In the order written.
    every: list[str]
    without_stop_words: list[str]


@dataclass(frozen=True, slots=True)
class Terms:
    ranked: list[Term]
    required: list[Term]
    excluded: list[Term]
    # Of every word that is wanted, stop words too.
    stems: frozenset[str]


class Counts(NamedTuple):
    """How many rows a table has in the domain, and how many of them hold each term."""

    total: int
    holders: dict[Term, int]


def terms_of(query: Query, stems_of: Mapping[str, Stems]) -> Terms:
    ranked: list[Term] = []
    stems: list[str] = []
    for index, piece in enumerate((*query.words, *query.phrases)):
        _, own, telling = stems_of[piece]
        stems += own
        # Inside a sentence a capital makes a name of a stop word: Will, IT, US.
        is_name = index > 0 and len(own) == 1 and len(own[0]) > 1 and piece[0].isupper()
        is_name &= not query.text.istitle() and not query.text.isupper()
        ranked += _terms_of_piece(own, own if is_name else telling)
    required = _runs([stems_of[piece].every for piece in query.phrases])
    ranked = list(dict.fromkeys(ranked)) or [(stem,) for stem in dict.fromkeys(stems)]
    # Of a very long query, the long words: they are the likeliest to be rare.
    ranked.sort(key=lambda term: -len("".join(term)))
    ranked = list(dict.fromkeys([*required, *ranked]))[:_MAX_TERMS]
    excluded = _runs([stems_of[piece].every for piece in query.exclusions])
    return Terms(ranked, required, excluded, frozenset(stems))


def _runs(pieces: list[list[str]]) -> list[Term]:
    return list(dict.fromkeys(tuple(stems[:_MAX_RUN]) for stems in pieces if stems))


def _terms_of_piece(stems: list[str], telling: list[str]) -> list[Term]:
    """The words of one piece, and the piece whole if it has several, as an address does.

    In an unspaced script, each two characters stand for a word.
    """
    pairs: list[Term] = [pair for pair in pairwise(stems) if all(map(_is_unspaced, pair))]
    paired = {character for pair in pairs for character in pair}
    words: list[Term] = [
        (stem,) for stem in stems if stem not in paired and (stem in telling or not stem.isascii())
    ]
    terms = [*words, *pairs]
    return [*terms, tuple(stems[:_MAX_RUN])] if len(terms) > 1 else terms


def _is_unspaced(stem: str) -> bool:
    return bool(UNSPACED.match(stem) or _HANGUL.match(stem))


def tsquery(term: Term) -> str:
    quoted = (stem.replace("\\", "\\\\").replace("'", "''") for stem in term)
    return "(" + " <-> ".join(f"'{stem}'" for stem in quoted) + ")"


def any_of(terms: Iterable[Term]) -> str:
    return "(" + " | ".join(map(tsquery, terms)) + ")"


def tsqueries_to_try(terms: Terms, counts: Counts) -> list[str]:
    """The last finds every row that matches. One before it finds only the likeliest rows."""
    held = {term: count for term, count in counts.holders.items() if count}
    needed = [term for term in terms.required or held if term in held]
    if not needed:
        return []
    matching = any_of(needed)
    if sum(held[term] for term in needed) <= EXPECTED_ROWS:
        return [matching]
    return [f"{matching} & ({' | '.join(_likeliest(held, counts.total))})", matching]


def _likeliest(holders: Mapping[Term, int], total: int) -> Iterator[str]:
    """Rare words alone and common ones together: the best rows hold one such set."""
    room: float = EXPECTED_ROWS
    common = []
    for term in sorted(holders, key=holders.__getitem__):
        if holders[term] <= room:
            room -= holders[term]
            yield tsquery(term)
        else:
            common.append(term)
    shares = {term: holders[term] / max(total, holders[term]) for term in common}
    sets = [each for size in (1, 2, 3) for each in combinations(common[:5], size)]
    expected = {each: total * math.prod(shares[term] for term in each) for each in sets}
    chosen: list[tuple[Term, ...]] = []
    room += EXPECTED_ROWS / 3
    for each in sorted(sets, key=expected.__getitem__):
        if expected[each] > room and (chosen or len(common) < len(holders)):
            break
        room -= expected[each]
        chosen = [other for other in chosen if not set(each) < set(other)] + [each]
    yield from (" & ".join(map(tsquery, each)) for each in chosen)
