"""What a given name tells the extractor."""

from epigraph.extraction.local.lexicon import words
from epigraph.identity.rules.given_names import MENS, WOMENS, given_names

# Alone, these are as likely a pet's as a person's.
PET_NAMES = words(
    """max coco oliver luna bella charlie buddy daisy milo lucy toby bailey molly rocky teddy leo
    oscar lola lily rosie ruby sadie ginger cooper jasper felix tilly millie poppy rex"""
)


def has_given_name(name: str) -> bool:
    return _first_word(name) in given_names()


def is_womans_name(name: str) -> bool | None:
    """Only to tell whom "he" or "she" means. A name that is in neither list can be either."""
    first = _first_word(name)
    return first in WOMENS if first in WOMENS or first in MENS else None


def _first_word(name: str) -> str:
    return name.casefold().partition(" ")[0]
