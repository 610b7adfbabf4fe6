"""Given names, in lower case. The list of nicknames lacks many recent and non-English ones."""

from functools import cache, lru_cache

from nicknames import NickNamer


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


WOMENS = _words(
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
MENS = _words(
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
# Names of either sex, and ones that are also plain words or surnames. Identity uses these; an
# extractor that did would see people everywhere.
_OTHERS = _words(
    """aidan aiden aimee alana alexa alexis alyssa amber amelie angus aria ashleigh ashley aurora
    austin autumn avery bailey bella bethany bianca blake bradley brandon brianna brittany brooke
    bryce caitlin caleb callum cameron carter casey charlie chelsea cody cole connor cooper
    courtney craig daisy dakota darcy declan dylan eden elijah elise ellie eloise evan evie finn
    gavin gemma georgia grace hailey hamish harley harper harrison hayden hayley holly hunter
    imogen isaac isla ivy jackson jade jasper jayden jenna jesse joel jordan justin kai kayla keira
    kieran kyle kylie lachlan lara lewis logan lola mackenzie madeline madison mason matilda max
    mikayla millie mitchell molly morgan owen paige peyton phoebe poppy quinn riley ruby
    ryan sam savannah scarlett sebastian seth shane shannon sienna skye stella summer sydney
    tara taylor tessa tiffany toby travis trent tristan troy tyler willow wyatt xavier zach
    zachary zara"""
)


@cache
def _nicknames() -> NickNamer:
    return NickNamer()


@cache
def given_names() -> frozenset[str]:
    return WOMENS.union(MENS, _nicknames().nickname_lookup, _nicknames().canonical_lookup)


def is_given_name(word: str) -> bool:
    return word in _OTHERS or word in given_names()


@lru_cache(maxsize=20_000)
def formal_names(given: str) -> frozenset[str]:
    return frozenset(_nicknames().canonicals_of(given))
