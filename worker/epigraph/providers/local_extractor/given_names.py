"""Given names, in lower case. The list of nicknames has few from outside the English world."""

from functools import cache

from epigraph.providers.local_extractor.lexicon import words

# Only to tell whom "he" or "she" means. A name that is in neither list can be either.
_WOMENS = words(
    """abigail ada aisha alice alicia amanda amara amelia amina amy ana ananya angela anita ann
    anna anne annie astrid ava barbara beatriz beth betty camila carla carmen caroline catherine
    chiara chloe christina cindy claire clara claudia daniela deborah deepa diana diane divya
    donna elena elizabeth ella ellen elsa emily emma erin esther eva farah fatima fiona freya
    gabriela gina giulia greta hana hannah heather helen ines ingrid irene irina iris isabel
    isabella jane janet jasmine jennifer jenny jessica jill joanna judith julia julie karen kate
    katherine katie kavya keiko laura lauren layla leah leila lena lily linda lisa lucia lucy
    luisa margaret maria mariam marie marta martha mary maya megan mei melanie melissa mia
    michelle miriam monica nadia nancy naomi natalia natalie natasha neha ngozi nicole nina nora
    olga olivia pamela patricia paula pooja priya rachel rebecca rita rosa ruth sakura sally
    samantha sandra sara sarah sharon shreya sofia sophia sophie stephanie sue susan svetlana
    tanya teresa tina valentina vanessa vera yasmin zainab zoe"""
)
_MENS = words(
    """aaron adam ahmed alan albert alejandro alexander amir amit anders andrew anthony antonio
    arjun arthur ben benjamin bill bob brian bruce carl carlos charles chidi christopher daniel
    dave david dennis diego dmitri donald edward emeka eric erik ethan felix fernando francisco
    frank fred gabriel gary george giovanni greg hans harry hassan henry hiroshi hugo ian ibrahim
    igor ivan jack jacob jake jamal james jason javier jeff jim joe johan john jon jonathan jorge
    jose josé joseph josh juan karim karl keith ken kenji kevin kofi kwame larry lars leo liam
    lucas luis luke manuel marco marcus mark martin mateo matt matthew michael miguel mike mohamed
    mohammed muhammad mustafa nate nathan nick nikolai noah oliver omar oscar pablo patrick paul
    pedro pete peter philip pierre rafael rahul raj ravi ricardo richard rob robert roberto rohan
    samir sanjay scott sean sergei simon stefan stephen steve steven sven takeshi tariq thomas tim
    tom tomas tony victor vikram vincent william yusuf"""
)
# Alone, these are as likely a pet's as a person's.
PET_NAMES = words(
    """max coco oliver luna bella charlie buddy daisy milo lucy toby bailey molly rocky teddy leo
    oscar lola lily rosie ruby sadie ginger cooper jasper felix tilly millie poppy rex"""
)


@cache
def given_names() -> frozenset[str]:
    from nicknames import NickNamer

    known = NickNamer()
    return _WOMENS.union(_MENS, known.nickname_lookup, known.canonical_lookup)


def has_given_name(name: str) -> bool:
    return _first_word(name) in given_names()


def is_womans_name(name: str) -> bool | None:
    first = _first_word(name)
    return first in _WOMENS if first in _WOMENS or first in _MENS else None


def _first_word(name: str) -> str:
    return name.casefold().partition(" ")[0]
