"""Runs spaCy over sentences that are already cut into words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from epigraph.extraction.local.words import Sentence

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Token as SpacyToken

# A turn is read again as the context of the next two, so the latest sentences are kept.
_KEPT = 200


class Token(NamedTuple):
    tag: str
    entity_type: str
    is_unknown: bool
    is_lower: bool
    dep: str
    lemma: str
    # Its index. The root has none.
    head: int | None


_Words = tuple[str, ...]
_latest: dict[tuple[_Words, _Words], list[Token]] = {}


def annotated(
    model: "Language", sentences: Sequence[Sentence], disable: tuple[str, ...]
) -> list[tuple[Sentence, list[Token]]]:
    """`disable` names the model's components to leave out. For one thread at a time."""
    from spacy.tokens import Doc

    keys = [(tuple(word.form for word in sentence.words), disable) for sentence in sentences]
    missing = [key for key in dict.fromkeys(keys) if key not in _latest]
    docs = (
        Doc(model.vocab, list(forms), sent_starts=[n == 0 for n in range(len(forms))])
        for forms, _ in missing
    )
    for key, doc in zip(missing, model.pipe(docs, disable=disable, batch_size=64), strict=True):
        _latest[key] = list(map(_plain, doc))
    found = [(sentence, _latest[key]) for sentence, key in zip(sentences, keys, strict=True)]
    for key in list(_latest)[:-_KEPT]:
        del _latest[key]
    return found


def _plain(token: "SpacyToken") -> Token:
    is_unknown = token.is_oov and token.is_alpha
    head = None if token.head.i == token.i else token.head.i
    return Token(
        token.tag_, token.ent_type_, is_unknown, token.is_lower, token.dep_, token.lemma_, head
    )
