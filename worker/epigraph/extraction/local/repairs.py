"""Works around the parser's usual mistakes on chat, before and after it runs."""

import re
from collections.abc import Iterator

from epigraph.extraction.local.lexicon import OWN_FIGURES, words
from epigraph.extraction.local.words import Sentence, Word

_FINITE = ("VBD", "VBP", "VBZ", "MD")
_AFTER_BE = ("RB", "DT", "VBG", "CD")
_SUBORDINATING = words(
    """if unless when whenever once until while since because although though after before as say
    suppose imagine said says wish hope pretend whether maybe"""
)
_VERBS_TOO = {"work": "work", "works": "work", "live": "live", "lives": "live", "studies": "study"}
_CLIPPED = {
    r"(?:really )?(?:love|hate|prefer) (?!(?:the|th\w+|it|is|how|you\w*|and|to|\w+ing)\b)\w": "I",
    r"can not stand |do not (?:really )?(?:like|have an?|own) |used to \w": "I",
    r"(?:not )?(?:a )?(?:big |huge )?fan of\b|(?:not )?allergic to ": "I am",
    r"no longer \w+ing |not \w+ing .*anymore": "I am",
    r"no (?:kids|children|pets|siblings|allergies)(?: \W|$)": "I have",
}
# These only lead up to a statement, which the parser would take to depend on them.
_LEAD_IN = re.compile(
    r"(?:oops|(?:as|like) i said|wait (?:, )?no|no (?:, )?wait"
    r"|(?:please )?(?:remember|note|keep in mind|do not forget)(?: that)?)"
    r"(?: [,:])? (?=(?:i|my|we|our) )"
)


def plain_denial(sentence: Sentence) -> None:
    """Makes "I never smoke or drink" of "I neither smoke nor drink"."""
    for word in sentence.words:
        if word.lower == "neither" and word.previous.lower in ("i", "we", "am", "is", "are"):
            word.text = word.form = "never" if word.previous.tag == "PRP" else "not"
            for later in word.after():
                if later.lower == "nor":
                    later.text = later.form = "or"


def spell_out_s(sentence: Sentence) -> None:
    """Makes "is" or "has" of each "'s" that is no possessive. Needs the tags."""
    has_verb = any(word.tag in _FINITE for word in sentence.words)
    for word in sentence.words:
        is_verb = word.tag == "VBZ" or (not has_verb and word.next.tag in _AFTER_BE)
        if word.lower == "'s" and word.previous.lower != "let" and is_verb:
            verb = word.next.next if word.next.tag == "RB" else word.next
            has_object = verb.tag in ("VBN", "VBD") and verb.next.tag in ("PRP", "PRP$", "DT")
            word.text = word.form = "has" if has_object or verb.lower in ("been", "got") else "is"
            word.tag = "VBZ"
        elif word.form == ":" and word.index == 1 and word.previous.text.lower() in OWN_FIGURES:
            word.text, word.form, word.tag = "is", "is", "VBZ"  # "Budget: 900"


def supply_speaker(sentence: Sentence) -> None:
    """Puts in the "I" that chat leaves out, where the parser would read an order or no clause."""
    opening = " ".join(word.lower or "_" for word in sentence.words[:8])
    is_inline = sentence.about or sentence.words[0].is_quoted
    for pattern, supplied in () if is_inline else _CLIPPED.items():
        if re.match(pattern, opening):
            at = sentence.words[0].start
            first = [Word(form, at, at, form, tag="VBP") for form in supplied.split()]
            first[0].tag = "PRP"
            sentence.words[0].text = sentence.words[0].form = sentence.words[0].lower
            sentence.words[:0] = first
            sentence.number()
            return


def run_ons_apart(sentence: Sentence) -> Iterator[Sentence]:
    """Cuts "I had a long week, my car broke down" in two. Needs the tags."""
    lead_in = _LEAD_IN.match(" ".join(word.lower or "_" for word in sentence.words[:8]))
    start = lead_in[0].count(" ") if lead_in else 0
    if start:
        yield Sentence(sentence.words[:start], sentence.source)
    for word in sentence.words[start:] if not sentence.about else ():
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
    _mend_stray(word)


def _mend_stray(word: Word) -> None:
    """The parser hangs on the main verb what belongs to the word before."""
    before, head = word.previous, word.head
    if word.dep == "conj" and word.is_noun and head and head.is_verb:
        if before.dep == "cc" and before.head is before.previous and before.previous.is_noun:
            attach(word, word.tag, "conj", before.previous)  # "I eat pork or fish"
    elif word.tag == "VBG" and before.dep == "xcomp" and before.head is head:
        attach(word, word.tag, "xcomp", before)  # "I used to like running"
    elif word.lower == "like" and word.tag == "IN" and word.with_dep("nsubj") and not head:
        word.tag = "VBP"  # "I no longer like coffee"
        for thing in word.with_dep("pobj"):
            thing.dep = "dobj"
    elif word.dep == "pcomp" and head is before and before.is_verb:
        word.dep = "xcomp"
    elif head is before and before.lower == "back" and (verb := before.previous).lemma == "be":
        if word.lower == "on" and before.head is verb:
            attach(word, word.tag, "prep", verb)  # "I am back on insulin"
    elif word.text in ("a day", "a week") and before.dep == "compound" and head:
        attach(before, before.tag, word.dep, head)  # "Two tablets of aspirin a day"
        attach(word, word.tag, "npadvmod", before)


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
