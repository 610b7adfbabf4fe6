"""A query's words as the index spells them."""

import re
from dataclasses import dataclass
from itertools import pairwise

from epigraph.model.text import UNSPACED
from epigraph.search.rules.query import Query
from epigraph.storage.database import Transaction

# A stem, or several that must follow one another.
Term = tuple[str, ...]

_MAX_TERMS = 24
_MAX_RUN = 50
_HANGUL = re.compile("[\uac00-\ud7a3]")


@dataclass(frozen=True, slots=True)
class Terms:
    ranked: list[Term]
    required: list[Term]
    excluded: list[Term]
    # Of every word that is wanted, stop words too.
    stems: frozenset[str]


def tsquery(term: Term) -> str:
    quoted = (stem.replace("\\", "\\\\").replace("'", "''") for stem in term)
    return "(" + " <-> ".join(f"'{stem}'" for stem in quoted) + ")"


def any_of(terms: list[Term]) -> str:
    return "(" + " | ".join(map(tsquery, terms)) + ")"


def read_terms(tx: Transaction, query: Query) -> Terms:
    rows = tx.all(
        """SELECT ARRAY(SELECT lexeme FROM unnest(to_tsvector('epigraph.words', spaced)),
                unnest(positions) place ORDER BY place) AS stems,
            tsvector_to_array(to_tsvector('english', spaced)) AS telling
        FROM unnest(%(pieces)s::text[]) WITH ORDINALITY given (piece, n),
            epigraph.spaced(piece) spaced ORDER BY n""",
        pieces=_pieces(query),
    )
    read = dict(zip(_pieces(query), rows, strict=True))
    ranked: list[Term] = []
    stems: list[str] = []
    for index, piece in enumerate((*query.words, *query.phrases)):
        own = read[piece].stems
        stems += own
        # Inside a sentence a capital makes a name of a stop word: Will, IT, US.
        is_name = index > 0 and len(own) == 1 and len(own[0]) > 1 and piece[0].isupper()
        is_name &= not query.text.istitle() and not query.text.isupper()
        ranked += _terms_of(own, own if is_name else read[piece].telling)
    required = _runs([read[piece].stems for piece in query.phrases])
    ranked = list(dict.fromkeys(ranked)) or [(stem,) for stem in dict.fromkeys(stems)]
    # Of a very long query, the long words: they are the likeliest to be rare.
    ranked.sort(key=lambda term: -len("".join(term)))
    ranked = list(dict.fromkeys([*required, *ranked]))[:_MAX_TERMS]
    excluded = _runs([read[piece].stems for piece in query.exclusions])
    return Terms(ranked, required, excluded, frozenset(stems))


def _pieces(query: Query) -> list[str]:
    return list(dict.fromkeys((*query.words, *query.phrases, *query.exclusions)))


def _runs(pieces: list[list[str]]) -> list[Term]:
    return list(dict.fromkeys(tuple(stems[:_MAX_RUN]) for stems in pieces if stems))


def _terms_of(stems: list[str], telling: list[str]) -> list[Term]:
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
