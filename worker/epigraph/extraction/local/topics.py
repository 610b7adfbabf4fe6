"""Keeps track of what "it" and "they" stand for: the thing that the last clause was about."""

from epigraph.extraction.local.clauses import Clause
from epigraph.extraction.local.lexicon import VAGUE_NOUNS, words
from epigraph.extraction.local.mood import is_question
from epigraph.extraction.local.reference import Conversation, Topic
from epigraph.extraction.local.words import Word

_STANDING_IN = words("it that this they")
_KNOWN = words("your that this those these the")


def notice_topic(clause: Clause, talk: Conversation) -> None:
    subject = clause.subject
    if is_question(subject.sentence) or subject.lower == "you":
        known = [word for word in clause.words if _determiners(word) & _KNOWN and _is_thing(word)]
        if known or not any(word.lower in _STANDING_IN for word in clause.words):
            talk.topic = _topic(known[0], talk) if len(known) == 1 else None
    elif subject.lower in _STANDING_IN:
        shown = filter(_is_thing, clause.of(clause.verb, "attr"))
        is_shown = subject.lower == "this" or (subject.lower == "that" and talk.topic is None)
        if is_shown and (thing := next(shown, None)):
            talk.topic = _topic(thing, talk)
    elif subject.lower in ("i", "we"):
        things = _things_done(clause.verb, clause)
        if len(things) == 1 and things[0].is_name and clause.verb.lemma in ("go", "fly", "travel"):
            talk.topic = Topic(f"the trip to {things[0].text}", False, talk.speaker)
            return
        if things or not any(word.lower in ("it", "them") for word in clause.words):
            talk.topic = _topic(things[0], talk) if len(things) == 1 else None
    else:
        is_thing = _is_thing(subject) or subject.tag == "VBG"
        is_someone = any(p.is_someone or p.type == "Pet" for p in talk.meant_by(subject))
        talk.topic = _topic(subject, talk) if is_thing and not is_someone else None


def _things_done(verb: Word, clause: Clause) -> list[Word]:
    """The verb's object, or else the activity or place that follows it."""
    if verb.with_dep("conj"):
        return []
    if objects := [word for word in clause.of(verb, "dobj") if word.kind != "date"]:
        return list(filter(_is_thing, objects))
    for inner in clause.of(verb, "xcomp"):
        return [inner] if inner.tag == "VBG" else _things_done(inner, clause)
    if verb.tag == "VBG" and clause.words[clause.words.index(verb) - 1].lower == "been":
        return [verb]
    links = [link for link in clause.of(verb, "prep") if link.lower in ("to", "on", "into")]
    return [word for link in links for word in clause.of(link, "pobj") if _is_thing(word)]


def _is_thing(word: Word) -> bool:
    is_vague = (word.lemma or word.text.lower()) in VAGUE_NOUNS
    return (word.is_name or word.is_noun) and not is_vague


def _determiners(noun: Word) -> set[str]:
    return {word.lower for word in noun.with_dep("det", "poss")}


def _topic(head: Word, talk: Conversation) -> Topic | None:
    """Its short name: "the pottery class", of "a great pottery class that I found"."""
    if head.next.lower == "of" and (head.with_dep("nummod") or head.text[0].isdigit()):
        head = next(iter(head.next.with_dep("pobj")), head)  # "10 mg of lisinopril"
    if head.with_dep("conj") or head.next.lower == "of":
        return None
    if head.tag == "VBG":
        own = [word for each in head.with_dep("dobj", "prt", "prep") for word in each.subtree()]
        is_partial = head.lemma in ("be", "feel", "think", "have", "get", "see", "do")
        if is_partial or any(word.tag.startswith("PRP") or word.is_verb for word in own):
            return None
        return Topic(" ".join([head.lower, *(word.text for word in own)]), False, talk.speaker)
    own = [*(w for each in head.with_dep("compound") for w in each.subtree()), head]
    text = " ".join(word.text if word.is_name and word.index else word.text.lower() for word in own)
    if head.is_name and talk.is_entity(head):
        text = head.text
    owners = talk.owners(head)
    if owners:
        text = f"{owners[0].label}'s {text}"
    elif head.with_dep("det", "poss", "nummod"):
        text = f"the {text}"
    return Topic(text, head.tag == "NNS", talk.speaker)
