"""Turns texts into parsed sentences.

The parser is shown a plain stand-in for each name, date and address. It makes far fewer mistakes
on "John joined Microsoft in 2010" than on names it has never seen.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.names import join_names
from epigraph.extraction.local.prose import prose_of
from epigraph.extraction.local.repairs import (
    mend,
    plain_denial,
    run_ons_apart,
    spell_out_s,
    supply_speaker,
)
from epigraph.extraction.local.sentences import split
from epigraph.extraction.local.tagging import annotated
from epigraph.extraction.local.times import is_duration
from epigraph.extraction.local.words import Sentence, Word

if TYPE_CHECKING:
    from spacy.language import Language

_TYPES = {
    "PERSON": "Person",
    "ORG": "Company",
    "GPE": "Location",
    "LOC": "Location",
    "FAC": "Location",
    "EVENT": "Event",
    "WORK_OF_ART": "Document",
    "NORP": "Nationality",
    "LANGUAGE": "Nationality",
}
_STAND_INS = {"Person": "John", "Location": "London"}
# Before a name these are never verbs, though the tagger reads "married to actress Ann" so.
_TITLES_ONLY = lexicon.ROLES - lexicon.words("head lead chair coach tutor nurse partner pilot cook")
# After these, a word that the model has never seen is a name in lower case.
_BEFORE_NAME = ("at", "joined", "left", "quit")
_BEFORE_YEAR = ("in", "on", "since", "from", "to", "until", "till", "between", "and", "of", "for")


def parse(
    model: "Language", texts: Sequence[str], speakers: Collection[str]
) -> list[list[Sentence]]:
    """The sentences of each text. `speakers` are the lower-case words of the speakers' names."""
    by_text = [split(prose_of(text)) for text in texts]
    sentences = [sentence for each in by_text for sentence in each]
    for sentence in sentences:
        _lower_if_shouted(sentence)
    for sentence, doc in annotated(model, sentences, ("parser", "attribute_ruler", "lemmatizer")):
        for word, token in zip(sentence.words, doc, strict=True):
            word.tag, word.type = token.tag, _TYPES.get(token.entity_type, "")
            word.is_unknown = token.is_unknown
            if word.is_unknown and token.is_lower and word.previous.lower in _BEFORE_NAME:
                word.tag = "NNP"
        join_names(sentence, speakers)
        plain_denial(sentence)
        spell_out_s(sentence)
        supply_speaker(sentence)
    by_text = [[part for whole in each for part in list(run_ons_apart(whole))] for each in by_text]
    sentences = [sentence for each in by_text for sentence in each]
    for sentence in sentences:
        sentence.number()
    for each in by_text:
        by_end = {word.end: word for sentence in each for word in sentence.words}
        for sentence in each:
            sentence.about = sentence.about and by_end.get(sentence.about.end)
    for word in (word for sentence in sentences for word in sentence.words):
        word.form = _stand_in(word)
    for sentence, doc in annotated(model, sentences, ("ner",)):
        for word, token in zip(sentence.words, doc, strict=True):
            word.tag, word.dep = token.tag, token.dep
            word.lemma = token.lemma.lower().rstrip(".") if word.kind == "word" else ""
            if word.tag == "VBP" and (word.is_unknown or word.lower.endswith(("ed", "took"))):
                word.tag = "VBP" if word.lower.endswith("eed") else "VBD"
            if word.lower in _TITLES_ONLY and word.next.is_name:
                word.tag, word.lemma = "NN", word.lower
            if token.head is not None:
                word.head = sentence.words[token.head]
                word.head.children.append(word)
        for word in sentence.words:
            mend(word)
    return by_text


def _lower_if_shouted(sentence: Sentence) -> None:
    plain = [word for word in sentence.words if word.kind == "word" and word.form.isalpha()]
    if len(plain) > 2 and all(word.text.isupper() for word in plain):
        for word in plain:
            word.text = word.form = word.form if word.form == "I" else word.form.lower()


def _stand_in(word: Word) -> str:
    if word.kind == "date":
        if is_duration(word.text):
            return "years"
        return "2010" if word.previous.lower in _BEFORE_YEAR else "yesterday"
    if word.is_name:
        if word.type == "Nationality" and word.next.is_noun | (word.next.tag == "JJ"):
            word.kind = "word"
            return "American"
        return _STAND_INS.get(word.type, "Microsoft")
    if word.kind == "street":
        return "Broadway"
    if word.form[0] in "$€£¥":
        return "200"
    return word.form if word.kind == "word" else "555-1234"
