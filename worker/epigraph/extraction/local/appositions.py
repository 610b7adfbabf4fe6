"""What a name has to do with the words beside it: "my wife Casey", "is a nurse", "Thanks, Mel"."""

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.phrases import SUBJECT, is_someone, listed, phrase_start
from epigraph.extraction.local.words import Word

_GIVING = words("show give buy send teach read lend offer")


def names_after(noun: Word) -> list[Word]:
    """The names in "my wife Casey", "my sons, Al and Bo" and "a dog named Rex"."""
    word = noun.next
    if word.form in ",:-–" and noun.lemma in lexicon.KIN | lexicon.PETS | lexicon.TITLES:
        word = word.next
    if word.lower in ("named", "called"):
        word = word.next
    if word.form == '"':
        word = word.next
    if noun.lemma in lexicon.KIN:
        word = _past_role(word)
    if not word.is_name or word.next.tag == "POS":
        return []
    if noun.tag == "NN" and is_in_list(word):
        return []
    opens_clause = noun.next.form == "," and word.dep in SUBJECT and noun.dep not in SUBJECT
    governor = phrase_start(noun).previous.lemma
    if word.next.is_verb and (opens_clause or governor in ("tell", "ask", "remind")):
        return []
    # In "I showed my sister Paris" the name is what she was shown.
    has_object = word.next.tag in ("DT", "PRP$", "CD", "WRB") or word.next.is_name
    if governor in _GIVING and word is noun.next and not (has_object or is_someone(word)):
        return []
    return listed(word) if noun.tag == "NNS" else [word]


def is_in_list(name: Word) -> bool:
    """In "my girlfriend, Toby, and I" there may well be three."""
    link = name.next.next if name.next.form == "," else name.next
    is_followed = link.lower == "and" and link.next.lower in ("i", "me", "my", "our")
    return name.previous.form == "," and is_followed


def _past_role(first: Word) -> Word:
    """The name in "the noted historian Ann Lee", or else the word that was given."""
    name = next((word for word in first.after()[:4] if word.is_name), None)
    is_role = name and name.previous.lemma in lexicon.ROLES
    return name if name and is_role and phrase_start(name.previous).index <= first.index else first


def copula_of(noun: Word) -> Word | None:
    """The verb of "is a nurse", "became a writer and editor" or "serves as head"."""
    while noun.dep in ("conj", "appos") and noun.head and noun.head.is_noun:
        noun = noun.head
    head = noun.head
    if head and noun.dep in ("attr", "oprd"):
        return head
    if head and head.lower == "as" and head.head and head.head.is_verb:
        return head.head
    return None


def is_addressed(name: Word) -> bool:
    """Spoken to, and not about: "Thanks, Mel!"."""
    if name.previous.lower in lexicon.NEVER_NAMES - {"i"}:
        return True
    ends_phrase = not name.next or name.next.form[0] in ".!?,-"
    is_set_off = name.previous.form == "," and name.dep not in ("appos", "conj", *SUBJECT)
    return ends_phrase and (is_set_off or (not name.previous and name.dep not in SUBJECT))
