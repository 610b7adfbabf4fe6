"""A sentence as the patterns see it: a name, a date or an address is one word."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["word", "name", "date", "email", "phone", "street", "handle", "link"]


@dataclass(eq=False, slots=True, repr=False)
class Word:
    text: str
    start: int
    end: int
    # What the model is shown: a contraction spelled out, or a plain stand-in for a name.
    form: str
    kind: Kind = "word"
    # A name's entity type as far as it is known, and whether more than the tagger says so.
    type: str = ""
    is_sure: bool = False
    # The model has never seen it, so the tagger's type for it is a blind guess.
    is_unknown: bool = False
    is_quoted: bool = False
    tag: str = ""
    lemma: str = ""
    dep: str = ""
    index: int = 0
    head: "Word | None" = None
    children: list["Word"] = field(default_factory=list)
    sentence: "Sentence" = field(init=False)

    @property
    def lower(self) -> str:
        """Empty for all but plain words, so that a stand-in matches no pattern."""
        return self.form.lower() if self.kind == "word" else ""

    @property
    def is_name(self) -> bool:
        return self.kind == "name"

    @property
    def is_verb(self) -> bool:
        return self.kind == "word" and self.tag.startswith(("VB", "MD"))

    @property
    def is_noun(self) -> bool:
        return self.kind == "word" and self.tag.startswith("NN")

    @property
    def previous(self) -> "Word":
        return self.sentence.at(self.index - 1)

    @property
    def next(self) -> "Word":
        return self.sentence.at(self.index + 1)

    def before(self) -> list["Word"]:
        """Nearest first."""
        return self.sentence.words[: max(self.index, 0)][::-1]

    def after(self) -> list["Word"]:
        return self.sentence.words[self.index + 1 :]

    def with_dep(self, *deps: str) -> list["Word"]:
        return [child for child in self.children if child.dep in deps]

    def subtree(self) -> list["Word"]:
        """The word and all that depend on it, in reading order."""
        found = [self]
        for word in found:
            found += word.children
        return sorted(found, key=lambda word: word.index)

    def ancestors(self) -> Iterator["Word"]:
        word = self.head
        while word:
            yield word
            word = word.head

    def __bool__(self) -> bool:
        return bool(self.form)


@dataclass(eq=False, slots=True)
class Sentence:
    words: list[Word]
    # The turn's whole text, which the words' offsets count in.
    source: str
    # For words in brackets: the word that they follow.
    about: Word | None = None
    # Verbs that are being read as if they had no "not".
    affirmed: tuple[Word, ...] = ()

    def number(self) -> None:
        for index, word in enumerate(self.words):
            word.index, word.sentence = index, self

    def at(self, index: int) -> Word:
        """Beyond either end there is a word that is false and matches nothing."""
        if 0 <= index < len(self.words):
            return self.words[index]
        nothing = Word("", 0, 0, "", index=index)
        nothing.sentence = self
        return nothing

    def written(self, first: Word, last: Word) -> str:
        return " ".join(self.source[first.start : last.end].split())
