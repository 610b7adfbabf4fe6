"""Which identifiers become aliases, and in what form."""

import pytest

from epigraph.identity.rules.identifiers import hard, normalise
from tests.model.episodes import chat, fact, named, promoted, read


def aliases(*args, **options):
    found = (each.reference for each in promoted(*args, **options))
    return {each.name: each.identifiers for each in found if each.type != "Channel"}


@pytest.mark.parametrize(
    ("relation", "written", "alias"),
    [
        ("HAS_EMAIL", "Dana@Example.com", "email:dana@example.com"),
        ("HAS_PHONE", "(415) 555-0134", "phone:+14155550134"),
        ("HAS_HANDLE", "@DanaW", "handle:slack:danaw"),
        ("HAS_USERNAME", "DWhit", "username:dwhit"),
        ("ALSO_KNOWN_AS", "Dee", "nickname:dee"),
    ],
)
def test_only_a_self_disclosed_identifier_becomes_an_alias(relation, written, alias):
    reply = named(Dana="Person"), [fact("Dana", relation, written, source_type="self_disclosed")]
    own = {"channel": "slack:eng", **chat(("Dana", f"I am {written}"))}
    hearsay = chat(("Ivo", f"Dana is {written}"))
    assert aliases(own, *reply) == {"Dana": (alias,)}
    assert aliases(hearsay, *reply) == {"Ivo": (), "Dana": ()}
    assert [said.literal for said in read(hearsay, *reply).statements] == [written]


def test_an_identifier_that_the_model_puts_on_an_entity_is_no_better():
    ivo = [{"name": "Ivo", "type": "Person", "email": "ivo@example.com"}]
    assert aliases(chat(("Dana", "Ivo is ivo@example.com")), ivo)["Ivo"] == ()
    assert aliases(chat(("Ivo", "Use ivo@example.com")), ivo)["Ivo"] == ("email:ivo@example.com",)


def test_what_the_producer_gives_becomes_an_alias():
    episode = {
        **chat(({"name": "Dana", "phone": "020 7946 0123"}, "Hi")),
        "entities": [{"name": "Ivo", "email": "IVO@example.com"}],
        "facts": [
            fact("Ivo", "HAS_EMAIL", "heard@example.com"),
            fact("Ivo", "HAS_EMAIL", "Ivo@example.com", source_type="self_disclosed"),
            fact("Ivo", "HAS_USERNAME", "ivo9", source_type="self_disclosed"),
        ],
    }
    assert aliases(episode, region="GB") == {
        "Dana": ("phone:+442079460123",),
        "Ivo": ("email:ivo@example.com", "username:ivo9"),
    }


def test_an_address_that_is_no_longer_used_is_no_alias():
    claim = fact("I", "HAS_EMAIL", "old@example.com", ended=True)
    assert aliases(chat(("Dana", "I dropped old@example.com")), [], [claim]) == {"Dana": ()}


def test_a_handle_belongs_to_the_platform_that_is_named_with_it():
    episode = {"channel": "slack:eng", **chat(("Dana", "I'm @dw on GitHub"))}
    claim = fact("I", "HAS_HANDLE", "@dw", fact="Dana is @dw on GitHub.")
    assert aliases(episode, [], [claim]) == {"Dana": ("handle:github:dw",)}


@pytest.mark.parametrize(
    ("kind", "written", "value"),
    [
        ("email", "Ｄａｎａ＠Example.COM", "dana@example.com"),
        ("email", "Dana <mailto:dana@example.com>.", "dana@example.com"),
        ("phone", "0044 20 7946 0123", "+442079460123"),
        ("phone", "４１５.５５５.０１３４", "+14155550134"),
        ("phone", "415 555 0134 x12", "+14155550134;ext=12"),
        ("handle", "https://github.com/DanaW/", "github:danaw"),
        ("handle", "GitHub:@DanaW", "github:danaw"),
        ("nickname", "STRAßE", "strasse"),
    ],
)
def test_normal_forms(kind, written, value):
    assert normalise(kind, written, "US", "slack") == f"{kind}:{value}"


@pytest.mark.parametrize(
    ("kind", "written"),
    [("email", "Dana"), ("phone", "000-000-0000"), ("phone", "112"), ("handle", "N/A")],
)
def test_a_placeholder_is_no_identifier(kind, written):
    assert normalise(kind, written, "US") is None


def test_a_role_address_joins_nobody():
    boxes = ("info", "no-reply", "jira+noreply", "support+eu", "infofan")
    assert hard(f"email:{box}@example.com" for box in boxes) == {"email:infofan@example.com"}


def test_two_participants_with_one_phone_are_told_apart():
    ana, luis = ({"name": name, "phone": "415 555 0134"} for name in ("A. Ruiz", "Ana Ruiz"))
    assert [p.told_apart for p in promoted(chat((ana, "Hi"), (luis, "Hi")))] == [True, True]
