"""Which sentences are worth the model's time. Most of a chat names nothing and states nothing."""

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.words import Sentence
from epigraph.identity.rules.given_names import given_names

# Words that the patterns need even where a sentence has no name: they take a plain value, stand
# for a person, or ask or answer a question. A new pattern of that kind adds its word here.
_CUES = (
    lexicon.KIN
    | lexicon.PETS
    | lexicon.ROLES
    | words(
        """he she children wives puppies kitties love like enjoy adore prefer hate dislike favorite
        favourite fan allergic born birth birthday birthdate dob username handle work worked working
        live living based left quit resigned"""
    )
)
# Next to these, a name may be written in lower case.
_BEFORE_NAME = words("at joined moved moving relocated lived married dating divorced named called")


def may_matter(sentence: Sentence) -> bool:
    """Judged before tagging, by capitals and cues."""
    from spacy.lang.en.stop_words import STOP_WORDS

    first, *rest = sentence.words
    is_plain_opener = first.lower in STOP_WORDS or first.lower in lexicon.NEVER_NAMES
    if not is_plain_opener or first.text.islower() or first.lower in given_names():
        return True
    return needs_parsing(sentence) or any(
        word.lower in _BEFORE_NAME or (word.kind == "word" and _has_capital(word.text))
        for word in rest
    )


def needs_parsing(sentence: Sentence) -> bool:
    """Judged once its names are known."""
    for word in sentence.words:
        bare = word.lower.removeprefix("ex-")
        if word.kind not in ("word", "date") or bare in _CUES or bare.removesuffix("s") in _CUES:
            return True
    return False


def _has_capital(text: str) -> bool:
    return text != "I" and text != text.lower()
