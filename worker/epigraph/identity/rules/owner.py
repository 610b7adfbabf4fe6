"""A domain's owner: the person whom the role `user` stands for."""

import re
from typing import NamedTuple

from epigraph.model.text import digest

# The `speaker` of each of the owner's references, which makes them one person.
OWNER_SPEAKER = digest("owner")


class Owner(NamedTuple):
    name: str
    # Identifiers by kind, as in a mention.
    given: dict[str, str]


def parse_owner(setting: str) -> Owner:
    """From a name, an email, or "Name <email>"."""
    if found := re.fullmatch(r"(?:([^<>]*)<)?([^\s<>@]+@[^\s<>@]+)>?", setting):
        return Owner((found[1] or "").strip(' "'), {"email": found[2]})
    return Owner(setting, {})
