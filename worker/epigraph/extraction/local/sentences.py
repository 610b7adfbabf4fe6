"""Cuts text into sentences of words, with dates and contact details kept whole."""

import re
from collections.abc import Iterator
from typing import cast

from epigraph.extraction.local.lexicon import KIN, PETS, STREETS, words
from epigraph.extraction.local.times import DATE
from epigraph.extraction.local.words import Kind, Sentence, Word

_MAX_WORDS = 150
_MAX_WORD_LENGTH = 100
_MAX_QUOTATION = 1000
_CLITIC = r"(?i:s|m|re|ve|ll|d|em|cause)\b"
_ABBREVIATION = (
    r"(?:[A-Za-z]{1,2}\.){2,4}(?!\w)|[A-HJ-Z]\.(?=\s)"
    r"|(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|Rev|Gen|Col|Lt|Capt|Sen|Hon|vs|etc)\."
)
_WAYS = "|".join(sorted(map(str.title, STREETS | words("way court place close terrace"))))
_ADDRESS = rf"\d{{1,5}}[A-Za-z]?\ (?:(?:[A-Z][\w']*\.?|\d+(?:st|nd|rd|th))\ ){{1,3}}(?:{_WAYS})\b"
# Without capitals it needs a cue, or "5 miles down the road" would be one.
_STREET = rf"\b{_ADDRESS}|(?:(?<=address\ is\ )|(?<=live\ at\ ))(?i:{_ADDRESS})"
_WORD = re.compile(
    rf"""(?P<link>(?:https?://|www\.)\S*[\w/])
    |(?P<email>\w[\w.+'-]{{0,63}}@[\w-]+(?:\.[\w-]+)+)
    |(?P<handle>(?<!\w)@(?![A-Z]\w+\ [A-Z])\w+(?:[.-]\w+)*)
    |(?P<street>{_STREET})
    |(?P<amount>[$€£¥]\d+(?:[.,]\d+)*[kKmM]?|\d+(?:\.\d+)?%|\d\d?:\d\d(?:[ap]m)?
      |(?<![\d.,])(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,3}}\.\d\d?)(?![.,-]?\d)[a-z]*|\b[A-Z](?:\+\+|\#))
    |(?P<date>{DATE})
    |(?P<phone>(?:\+|\()?\d(?:[ .()-]{{0,2}}\d){{6,14}}(?![\w-]))
    |(?P<word>{_ABBREVIATION}|\w+(?=(?i:n't)\b)|(?i:n't)\b|'{_CLITIC}
      |\w+(?:(?:[-&\u0300-\u036f]|'(?!{_CLITIC}))\w+|[\u0300-\u036f]|\.(?:com|io|ai|org|net)\b)*
      |\n|[.!?]+|\S)""",
    re.VERBOSE,
)
_APOSTROPHES = str.maketrans("’‘`“”", "'''\"\"")
_FOOTNOTE = re.compile(r"\[(?:\d+|citation needed)\]")
_SPELLED_OUT = {
    "i": ("I",),
    "im": ("I", "am"),
    "ive": ("I", "have"),
    "hes": ("he", "is"),
    "shes": ("she", "is"),
    "u": ("you",),
    "ur": ("your",),
    "luv": ("love",),
    "thats": ("that", "is"),
    "n't": ("not",),
    "'m": ("am",),
    "'re": ("are",),
    "'ve": ("have",),
    "'ll": ("will",),
    "'em": ("them",),
    "'cause": ("because",),
    "cuz": ("because",),
    "ca": ("can",),
    "gotta": ("have", "to"),
    "yr": ("year",),
    "yrs": ("years",),
    "wo": ("will",),
    "wont": ("will", "not"),
    "cant": ("can", "not"),
    "gonna": ("going", "to"),
    "wanna": ("want", "to"),
    "@": ("at",),
    **dict.fromkeys("|•·", (",",)),
    **{f"{verb}nt": (verb, "not") for verb in words("do does did is are was have has would")},
}
_FILLERS = words("lol lmao haha hahaha tbh btw fyi rn ugh")
# Other rules look for these, so a slip in one would hide a fact from its later change.
_KEY_WORDS = "allergic vegetarian daughter husband cancelled budget appointment married"
_OWNED = re.compile(r" (?:name|birthday) is\b| \d\d?(?: now| btw| years|[.,!]|$)")
_OPENERS = words("he she they we i it his her my our the in")
_AFTER_DASH = words("i we it they he she my that here there you")
QUESTION_WORDS = words("what where who when why how which")
AUXILIARIES = words("do does did is are was were am have has can could will would should")
_ASKING = QUESTION_WORDS | AUXILIARIES | {"you"}


def _letters(word: str) -> str:
    """The same for two spellings that differ by a doubled letter or by their inner order."""
    single = re.sub(r"(.)\1", r"\1", word)
    return single[0] + "".join(sorted(single[1:-1])) + single[-1]


_BY_LETTERS = {_letters(word): word for word in _KEY_WORDS.split()}


def split(text: str) -> list[Sentence]:
    """Words in brackets become a sentence of their own, after the one that they are in."""
    sentences, plain = [], text.translate(_APOSTROPHES)
    for run in _runs(list(_words(text))):
        main: list[Word] = []
        asides: list[Sentence] = []
        depth = 0
        for word in run:
            if word.form in ("(", "["):
                depth += 1
                if depth == 1:
                    asides.append(Sentence([], text, main[-1] if main else None))
            elif word.form in (")", "]"):
                depth = max(depth - 1, 0)
            else:
                (asides[-1].words if depth else main).append(word)
        sentences += [Sentence(part, text) for part in _apart_from_question(main)] + asides
    for sentence in sentences:
        sentence.number()
    is_open = False
    for word in sorted((w for each in sentences for w in each.words), key=lambda w: w.start):
        is_open ^= word.form == '"'
        word.is_quoted = is_open and '"' in plain[word.end : word.end + _MAX_QUOTATION]
    return [sentence for sentence in sentences if sentence.words]


def _words(text: str) -> Iterator[Word]:
    plain = _FOOTNOTE.sub(lambda note: " " * len(note[0]), text.translate(_APOSTROPHES))
    line_start = 0
    for match in _WORD.finditer(plain):
        start, end = match.span()
        form, kind = match[0], cast(Kind, "word" if match["amount"] else match.lastgroup)
        if form == "\n":
            is_wrapped = start - line_start > 55 and plain[end : end + 1].isalnum()
            line_start = end
            if is_wrapped:
                continue
        # Emoji and markup say nothing here, and they upset the parser.
        is_symbol = len(form) == 1 and not form.isalnum() and form not in "\n.,;:!?()[]\"'&@/-–—"
        is_symbol |= form == "@" and plain[end : end + 1].isalpha()
        is_filler = form.lower() in _FILLERS and re.match(
            r"[\w,]", plain[max(start - 2, 0) : start]
        )
        if is_symbol and ord(form) > 0x2600 and plain[end : end + 2].strip().isupper():
            form, is_symbol = "\n", False  # An emoji often stands for a full stop.
        if (is_symbol and form not in _SPELLED_OUT) or is_filler or len(form) > _MAX_WORD_LENGTH:
            continue
        if form == "n" and plain[start - 1 : end + 1] == " n ":
            form = "and"
        spelled = _SPELLED_OUT.get(form.lower()) if form != "CA" else None
        if form == "gotta" and plain.endswith(("ve ", "'s "), 0, start):
            spelled = ("got", "to")
        if form.islower() and (meant := _BY_LETTERS.get(_letters(form))):
            spelled = (meant,)
        if form.endswith("s") and form[:-1] in KIN | PETS and _OWNED.match(plain, end):
            # "My wifes name" lacks its apostrophe.
            yield Word(form[:-1], start, end - 1, form[:-1])
            start, spelled = end - 1, ("'s",)
        for each in spelled or (form,):
            yield Word(each if spelled else text[start:end], start, end, each, kind)


def _runs(found: list[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    depth = 0
    for index, word in enumerate(found):
        following = found[index + 1].form if index + 1 < len(found) else ""
        if word.form != "\n":
            run.append(word)
        if word.form in ("(", ")"):
            depth = int(word.form == "(" and any(w.form == ")" for w in found[index : index + 40]))
        is_stop = word.form[0] in ".!?;" and not depth
        ends_in_abbreviation = (
            word.form.endswith(".") and following.istitle() and following.lower() in _OPENERS
        )
        is_stop |= word.form in ("-", "–", "—") and following.lower() in _AFTER_DASH and not depth
        if is_stop or ends_in_abbreviation or word.form == "\n" or len(run) >= _MAX_WORDS:
            yield run
            run, depth = [], 0
    yield run


def _apart_from_question(run: list[Word]) -> list[list[Word]]:
    """Cuts "I live in Oslo, do you?" in two, so that the first part is no question."""
    if run and "?" in run[-1].form:
        for index, word in enumerate(run[:-1]):
            is_aside = word.form in "-–—" and any(each.form == "I" for each in run[:index][:8])
            if is_aside or (word.form in ",-–—" and run[index + 1].lower in _ASKING):
                return [run[:index], run[index + 1 :]]
    return [run]
