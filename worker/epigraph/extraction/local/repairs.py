"""Works around the parser's usual mistakes on chat, before and after it runs."""

from collections.abc import Iterator

from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.words import Sentence, Word

_FINITE = ("VBD", "VBP", "VBZ", "MD")
_SUBORDINATING = words(
    """if unless when whenever once until while since because although though after before as say
    suppose imagine said says wish hope pretend whether maybe"""
)
_VERBS_TOO = {"work": "work", "works": "work", "live": "live", "lives": "live", "studies": "study"}


def spell_out_s(sentence: Sentence) -> None:
    """Makes "is" or "has" of each "'s" that is no possessive. Needs the tags."""
    has_verb = any(word.tag in _FINITE for word in sentence.words)
    for word in sentence.words:
        is_verb = word.tag == "VBZ" or (not has_verb and word.next.tag in ("RB", "DT", "VBG"))
        if word.lower == "'s" and word.previous.lower != "let" and is_verb:
            verb = word.next.next if word.next.tag == "RB" else word.next
            has_object = verb.tag in ("VBN", "VBD") and verb.next.tag in ("PRP", "PRP$", "DT")
            word.text = word.form = "has" if has_object or verb.lower in ("been", "got") else "is"
            word.tag = "VBZ"


def run_ons_apart(sentence: Sentence) -> Iterator[Sentence]:
    """Cuts "I had a long week, my car broke down" in two. Needs the tags."""
    start = 0
    for word in sentence.words if not sentence.about else ():
        left = sentence.words[start : word.index]
        opener = word.next.next if word.next.lower in ("but", "and", "so") else word.next
        is_seam = word.form in (",", "-", "–", "—") and opener.lower in ("i", "my", "we", "it")
        if not is_seam or word.is_quoted or any(each.lower in _SUBORDINATING for each in left):
            continue
        has_verb = any(each.tag in _FINITE for each in opener.after()[:5])
        is_clipped = bool(left) and left[0].lower in ("been", "got", "had")
        is_listed = opener.lower == "my" and any(each.lower == "my" for each in left[-4:])
        if has_verb and not is_listed and (is_clipped or any(each.tag in _FINITE for each in left)):
            yield Sentence(left, sentence.source)
            start = opener.index
    yield Sentence(sentence.words[start:], sentence.source) if start else sentence


def mend(word: Word) -> None:
    """Corrects the parse at one word."""
    _mend_second_verb(word)
    _mend_allergen(word)
    _mend_false_auxiliary(word)


def _mend_second_verb(word: Word) -> None:
    """The tagger takes "work" for a noun in "I live in Oslo and work at Acme"."""
    lemma = _VERBS_TOO.get(word.lower)
    if not lemma or word.is_verb or word.previous.lower != "and":
        return
    first = next((each for each in word.before() if each.is_verb), None)
    if first and word.previous.previous.is_name and word not in first.ancestors():
        word.lemma = lemma
        attach(word, first.tag, "conj", first)


def _mend_allergen(word: Word) -> None:
    """The tagger takes "shellfish" for a verb in "allergic to shellfish"."""
    link, adjective = word.previous, word.previous.previous
    is_misread = (adjective.lower, link.lower) == ("allergic", "to") and link.head is word
    if is_misread and word not in adjective.ancestors():
        attach(link, "IN", "prep", adjective)
        attach(word, "NN", "pobj", link)


def _mend_false_auxiliary(word: Word) -> None:
    """The parser takes the second word for the verb of "have type 2 diabetes" and "went hiking"."""
    false = word.head
    if word.dep != "aux" or false is None or false.head is not None:
        return
    if word.lower == "went" or (word.lemma == "have" and false.is_noun):
        false.children.remove(word)
        word.head, word.dep, word.lemma = None, "ROOT", "have" if false.is_noun else "go"
        things = false.with_dep("dobj") if false.is_noun else []
        for child in list(false.children):
            if child.index < word.index or child in things or child.dep in ("cc", "conj", "punct"):
                attach(child, child.tag, child.dep, word)
        dep = "compound" if things else "dobj" if false.is_noun else "xcomp"
        attach(false, false.tag, dep, things[0] if things else word)


def attach(word: Word, tag: str, dep: str, head: Word) -> None:
    if word.head:
        word.head.children.remove(word)
    word.tag, word.dep, word.head = tag, dep, head
    head.children.append(word)
