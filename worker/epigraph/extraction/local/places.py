"""Names of real places. The entity tagger calls "Acme" a town, so it needs a second opinion.

They come from the area codes and time zones that Epigraph's dependencies already carry.
"""

import re
from functools import cache
from importlib import resources
from importlib.metadata import version
from uuid import uuid4

from epigraph.embedded.cache import cache_dir

# Regions and short forms that have no area code or time zone of their own.
_OTHERS = (
    "uk,u.k.,us,u.s.,usa,u.s.a.,america,scotland,wales,england,britain,holland,korea,europe,asia,"
    "africa,nyc,la,sf,dc,d.c.,bay area,silicon valley,manhattan,queens"
)


@cache
def known_places() -> frozenset[str]:
    """In lower case. Kept in the cache, as the tables that they come from take 100 MB to load."""
    listing = cache_dir() / f"places-{version('phonenumbers')}-{version('tzdata')}.txt"
    if not listing.exists():
        partial = listing.with_suffix(f".{uuid4().hex}")
        partial.write_text("\n".join(sorted(_gather())), encoding="utf-8")
        partial.replace(listing)
    return frozenset(listing.read_text(encoding="utf-8").split("\n")) | set(_OTHERS.split(","))


def _gather() -> set[str]:
    from phonenumbers.geodata import GEOCODE_DATA
    from phonenumbers.geodata.locale import LOCALE_DATA

    areas = {names.get("en", "") for names in GEOCODE_DATA.values()}
    # A country's English name may be given as "*fr": the same as in that language.
    areas |= {names.get(names["en"].lstrip("*"), names["en"]) for names in LOCALE_DATA.values()}
    zones = resources.files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
    areas |= {zone.rpartition("/")[2].replace("_", " ") for zone in zones if "/" in zone}
    return {part.strip().lower() for area in areas for part in re.split("[,/]| - ", area)} - {""}
