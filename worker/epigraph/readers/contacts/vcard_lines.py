"""Cuts a vCard file into cards, and a card into its properties."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from epigraph.errors import InvalidInput
from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers.source import TOO_LARGE, Source
from epigraph.readers.text import refuse_bad_bytes

_QUOTED_PRINTABLE = re.compile(r"^([^:]*?)quoted-printable", re.IGNORECASE)
_APPLE_LABEL = re.compile(r"_\$!<(.*)>!\$_")


@dataclass(slots=True)
class Card:
    line: int
    lines: list[str] = field(default_factory=list)
    length: int = 0
    is_closed: bool = False


@dataclass(slots=True)
class Property:
    """`kinds` are its types, such as "home" and "fax", and Apple's or Google's label for it."""

    name: str
    written: str
    kinds: set[str]
    group: str | None
    is_binary: bool

    @property
    def parts(self) -> list[str]:
        """The components of a name, an address or an organisation."""
        from vobject.vcard import splitComponents

        return [part.strip() for part in splitComponents(self.written)]

    @property
    def text(self) -> str:
        return self.values(separator=None)[0]

    def values(self, separator: str | None = ",") -> list[str]:
        from vobject.icalendar import stringToTextValues

        # Google escapes colons too, which no version asks for.
        values = stringToTextValues(self.written, separator, charList='\\;,:Nn"')
        return [value.replace("\r\n", "\n").strip() for value in values]


def cards(source: Source) -> Iterator[Card]:
    """vobject would give up on a whole file for one broken card, so it is handed one at a time."""
    card = None
    nested = 0
    for number, line in enumerate(source.lines(), 1):
        mark = (line or "")[:40].lstrip("\ufeff").strip().upper()
        # vCard 2.1 puts an assistant's card inside the card, after `AGENT:`.
        if mark == "BEGIN:VCARD" and card and card.lines[-1:] == ["AGENT:"]:
            nested += 1
        elif mark == "BEGIN:VCARD":
            if card:
                yield card
            card, nested = Card(number), 0
        elif nested:
            nested -= mark == "END:VCARD"
        elif card and mark == "END:VCARD":
            card.is_closed = True
            yield card
            card = None
        elif card:
            card.length += MAX_EPISODE_BYTES + 1 if line is None else len(line) + 1
            if card.length <= MAX_EPISODE_BYTES:
                card.lines.append(line or "")
    if card:
        yield card


def properties(card: Card) -> list[Property]:
    """Raises InvalidInput."""
    from vobject.base import ParseError, getLogicalLines, textLineToContentLine

    if card.length > MAX_EPISODE_BYTES:
        raise InvalidInput(f"the card {TOO_LARGE}")
    if not card.is_closed:
        raise InvalidInput("the card has no END:VCARD")
    found: list[Property] = []
    for text, _ in getLogicalLines(io.StringIO(refuse_bad_bytes("\n".join(card.lines)))):
        try:
            line = textLineToContentLine(_QUOTED_PRINTABLE.sub(r"\1QUOTED-PRINTABLE", text))
        except ParseError:
            # Some programs leave a note's or a photo's further lines unindented.
            if found:
                found[-1].written += f"\n{text}"
            continue
        except (UnicodeError, LookupError):
            name = re.split("[;:]", text, maxsplit=1)[0]
            raise InvalidInput("is not text in the charset that it names", name[:60]) from None
        written = [*line.singletonparams, *line.params.get("TYPE", ())]
        kinds = {kind.strip().lower() for each in written for kind in each.split(",")}
        if line.params.get("PREF") == ["1"]:
            kinds.add("pref")
        encodings = kinds | {each.lower() for each in line.params.get("ENCODING", ())}
        is_binary = bool(encodings & {"b", "base64"}) or line.value.startswith("data:")
        found.append(Property(line.name, line.value, kinds, line.group, is_binary))
    labels = {each.group: each.text for each in found if each.name == "X-ABLABEL" and each.group}
    for each in found:
        if label := labels.get(each.group or ""):
            each.kinds.add(_APPLE_LABEL.sub(r"\1", label).lower())
    return [each for each in found if each.name != "X-ABLABEL" and each.written.strip("; \t")]
