"""A mail's headers, as text, ids and people."""

import re
from collections import defaultdict
from email.message import Message

from epigraph.model.fields import MAX_NAME_LENGTH
from epigraph.readers.mail.charsets import Decoder
from epigraph.readers.people import Person, addressee, addresses

_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
# Lists' archives hide addresses from robots: `ola at example.com (Ola Brandt)`.
_HIDDEN_ADDRESS = re.compile(
    r"(?:^|(?<=[<,]))( ?[\w.+=%'-]{1,64}) at ([\w-]{1,63}(?:\.[\w-]{1,63}){1,9})(?= ?(?:[(>,]|$))"
)


class Headers:
    def __init__(self, mail: Message, decoder: Decoder) -> None:
        self._decoder = decoder
        self._addresses: dict[str, list[tuple[str, str]]] = {}
        self._written: defaultdict[str, list[str]] = defaultdict(list)
        for name, value in mail.raw_items():
            self._written[name.lower()].append(value)

    def all(self, name: str) -> list[str]:
        if name.lower() not in self._written:
            return []
        written = (each.encode("ascii", "surrogateescape") for each in self._written[name.lower()])
        return [" ".join(self._decoder.text(each, "").split()) for each in written]

    def text(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def words(self, name: str) -> str:
        return self._decoder.words(self.text(name))

    def ids(self, name: str) -> list[str]:
        text = self.text(name)
        found = _MESSAGE_ID.findall(text) or [word for word in text.split() if "@" in word]
        return [each[:MAX_NAME_LENGTH] for each in found]

    def people(self, *names: str, as_written: bool = False) -> list[Person]:
        """With `as_written`, an address that an archive hid is left as part of a name."""
        found: dict[str, Person] = {}
        for header in (header for name in names for header in self.all(name)):
            shown = header if as_written or "@" in header else _HIDDEN_ADDRESS.sub(r"\1@\2", header)
            if shown not in self._addresses:
                self._addresses[shown] = addresses(shown)
            for name, address in self._addresses[shown]:
                if name == address.replace("@", " at "):
                    name = ""
                each = addressee(self._decoder.words(name)[:MAX_NAME_LENGTH], address)
                if each:
                    found.setdefault(address.lower(), each)
        return list(found.values())
