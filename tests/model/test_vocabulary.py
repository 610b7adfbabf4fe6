import tomllib

import pytest

from epigraph.errors import InvalidInput
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.validation import validate
from epigraph.model.vocabulary import Spelling, Vocabulary

BUILT_IN = Vocabulary()


def configured(toml):
    return validate(DomainSettings, tomllib.loads(toml)).vocabulary


def test_types_go_by_number_or_by_name_in_any_case():
    names = ["Entity", "Person", "Company", "Project", "Location", "Event", "Document", "Pet"]
    assert [BUILT_IN.entity_type(number) for number in range(8)] == names
    assert [BUILT_IN.entity_type(name.swapcase()) for name in names] == names
    assert {BUILT_IN.entity_type(other) for other in ("Spaceship", "", 8, -1)} == {"Entity"}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("MARRIED_TO", Spelling("SPOUSE_OF")),
        ("is married to", Spelling("SPOUSE_OF")),
        ("employedBy", Spelling("WORKS_AT")),
        ("EMPLOYS", Spelling("WORKS_AT", is_inverse=True)),
        ("worked-at", Spelling("WORKS_AT", is_past=True)),
        ("used to live in", Spelling("LIVES_IN", is_past=True)),
        ("EX_WIFE_OF", Spelling("SPOUSE_OF", is_past=True)),
        (" plays chess|with ", Spelling("PLAYS_CHESS_WITH")),
        ("IS_ALLERGIC_TO", Spelling("ALLERGIC_TO")),
        ("IS_FLUENT_IN", Spelling("IS_FLUENT_IN")),
    ],
)
def test_relations_are_open_and_folded(written, meant):
    assert BUILT_IN.spelling(written) == meant


def test_which_relations_are_exclusive_or_symmetric():
    relations = BUILT_IN.relations.items()
    couples = {"SPOUSE_OF", "DATING"}
    assert {name for name, r in relations if r.exclusive} == {"WORKS_AT", "LIVES_IN", *couples}
    assert {name for name, r in relations if r.symmetric} == {"FRIEND_OF", "SIBLING_OF", *couples}


def test_a_domain_extends_it_all():
    vocabulary = configured("""
        types = ["Ship", "ship", "person"]
        instructions = "Ships have names."
        relations.WORKS_AT.exclusive = false
        [relations.berthed-at]
        exclusive = true
        synonyms = ["moored at", "BASED_IN"]
        inverses = ["BERTH_OF"]
        [relations.SISTER_SHIP_OF]
        symmetric = true
    """)
    assert vocabulary.types[8:] == ("Ship",)
    assert vocabulary.entity_type("SHIP") == "Ship"
    assert vocabulary.instructions == "Ships have names."
    assert vocabulary.relation("BERTHED_AT").exclusive
    assert vocabulary.relation("SISTER_SHIP_OF").symmetric
    assert not vocabulary.relation("WORKS_AT").exclusive
    assert (
        vocabulary.spelling("MOORED_AT")
        == vocabulary.spelling("BASED_IN")
        == Spelling("BERTHED_AT")
    )
    assert vocabulary.spelling("BERTH_OF") == Spelling("BERTHED_AT", is_inverse=True)
    assert vocabulary.spelling("EMPLOYED_BY") == Spelling("WORKS_AT")
    assert BUILT_IN.relation("WORKS_AT").exclusive


@pytest.mark.parametrize(
    ("toml", "error"),
    [
        ('region = "Narnia"', "region: 'Narnia' is not a two-letter"),
        ('types = [" "]', "types: '' must begin with a letter"),
        ("relations.A.exclusiv = true", "relations.A.exclusiv: extra"),
        ('relations."?".exclusive = true', "is no name for a relation"),
        ('relations.A.synonyms = ["C"]\nrelations.B.inverses = ["c"]', "C is named twice"),
        ('relations.MAIL.synonyms = ["HAS_EMAIL"]', "HAS_EMAIL is built in"),
        ("chunk_tokens = 0", "chunk_tokens: input should be greater"),
    ],
)
def test_bad_settings_are_refused(toml, error):
    with pytest.raises(InvalidInput, match=error):
        configured(toml)
