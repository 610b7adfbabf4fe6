"""What is kept of a reply: truths in any form, and nothing that no user said."""

from dataclasses import replace

import pytest

from epigraph.extraction.rules.grounding import ground
from epigraph.extraction.rules.roles import as_evidence
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.extraction import Extraction
from tests.model.episodes import chat, chunk_of, fact, named

LEEDS = fact("Gus Hale", "LIVES_IN", "Leeds", fact="Gus Hale lives in Leeds.")


def check(payload, entities=(), facts=(), earlier=None, **settings):
    chunk = replace(chunk_of(payload), earlier=chunk_of(earlier).turns if earlier else ())
    reply = Extraction.model_validate({"entities": entities, "facts": facts})
    chosen = DomainSettings.model_validate(settings)
    return ground(reply, as_evidence(chunk, chosen), chosen.vocabulary)


def outcome(*args, **kwargs):
    """The line that the one fact is from, or the cause for which it is dropped."""
    found = check(*args, **kwargs)
    if found.extraction.facts:
        return found.extraction.facts[0].message
    return found.items[-1].cause


def session(*lines):
    """Each line is a role and a text. All but the system have a name too."""
    names = {"user": "Gus Hale", "assistant": "Aria", "tool": "lookup"}
    return {"messages": [{"role": r, "name": names.get(r), "content": text} for r, text in lines]}


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("Я живу в Москве.", "Москва", "Location"),
        ("Я живу в Москве.", "Moscow", "Location"),
        ("Мы переехали из Нижнего Новгорода.", "Нижний Новгород", "Location"),
        ("Я гуляла с Аней.", "Аня", "Person"),
        ("Я работаю с Ольгой Ветровой.", "Olga Vetrova", "Person"),
        ("Я работаю в Яндексе.", "Yandex", "Company"),
        ("Mieszkam w Warszawie.", "Warszawa", "Location"),
        ("Rozmawiałem z Piotrem Kowalskim.", "Piotr Kowalski", "Person"),
        ("Bydlím v Praze.", "Praha", "Location"),
        ("Asun Helsingissä.", "Helsinki", "Location"),
        ("Budapesten élek.", "Budapest", "Location"),
        ("İstanbul'da yaşıyorum.", "İstanbul", "Location"),
        ("Μένω στην Αθήνα.", "Athens", "Location"),
        ("Ich wohne in München.", "Munich", "Location"),
        ("Wir ziehen nach Deutschland.", "Germany", "Location"),
        ("أسكن بالقاهرة منذ سنة", "القاهرة", "Location"),
        ("אני גרה בתל אביב", "תל אביב", "Location"),
        ("東京に住んでいます。", "Tokyo", "Location"),
        ("林晓岚是我的同事", "Lin Xiaolan", "Person"),
        ("I moved to NYC.", "New York City", "Location"),
    ],
)
def test_a_name_may_be_inflected_or_translated(text, name, kind):
    found = check(chat(("Ute", text)), [{"name": name, "type": kind}], [fact("Ute", "KNOWS", name)])
    assert ([each.target for each in found.extraction.facts], found.items) == ([name], [])


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("Я живу в Москве.", "Иван Петров", "Person"),
        ("Я живу в Москве.", "Moses", "Person"),
        ("Я купила марки на почте.", "Марк", "Person"),
        ("Я работаю с Ольгой Ветровой.", "Olga Smirnova", "Person"),
        ("Ich bin Lehrerin und wohne in München.", "Hans", "Person"),
        ("Ich bin Lehrerin und wohne in München.", "Siemens", "Company"),
        ("Ich bin Lehrerin und mag Tee.", "Berlin", "Location"),
        ("東京に住んでいます。", "Kenji Sato", "Person"),
        ("I met Mario at the market.", "Maria", "Person"),
        ("I met Mario at the market.", "Mark", "Person"),
        ("My daughter is ill.", "Ute's son", "Person"),
        ("My daughter is ill.", "Zed Orr's daughter", "Person"),
    ],
)
def test_an_invented_name_is_dropped_in_any_language(text, name, kind):
    found = check(chat(("Ute", text)), [{"name": name, "type": kind}], [fact("Ute", "KNOWS", name)])
    assert found.extraction == Extraction(entities=[], facts=[])
    assert [(each.kind, each.cause) for each in found.items] == [
        ("names", "not_in_text"),
        ("facts", "unknown_entity"),
    ]
    assert found.items[0].text == name


def test_a_speaker_in_latin_letters_is_that_speaker():
    talk = chat(("Ольга Ветрова", "Я люблю чай."))
    found = check(talk, named(Olga_Vetrova="Person"), [fact("Olga Vetrova", "LIKES", "tea")])
    assert [each.source for each in found.extraction.facts] == ["Ольга Ветрова"]


@pytest.mark.parametrize(
    ("text", "relation", "target", "more", "expected"),
    [
        ("Ich bin Lehrerin.", "HAS_ROLE", "teacher", {}, 1),
        ("Ich bin Lehrerin.", "HAS_ROLE", "Teacher", {}, 1),
        ("Ich spreche Deutsch.", "SPEAKS", "German", {}, 1),
        ("Ich arbeite im Krankenhaus.", "WORKS_AT", "hospital", {}, 1),
        ("I eat fish but no meat.", "HAS_DIET", "pescatarian", {}, 1),
        ("Can you always answer in German?", "INSTRUCTS", "answer in German", {}, 1),
        ("I take twenty milligrams of it.", "TAKES", "lisinopril", {"value": "20 mg"}, 1),
        ("My budget is 2.4k now.", "HAS_BUDGET", "$2,400", {"value": "$2,400"}, 1),
        ("I take 10 mg of zinc.", "TAKES", "zinc", {"value": "35 mg"}, "not_in_text"),
        ("I like tea.", "KNOWS", "Zed Orr", {}, "not_in_text"),
        ("Ich mag gern Tee.", "KNOWS", "Zed Orr", {}, "not_in_text"),
        ("Any soup ideas?", "LIKES", "hiking", {}, "not_in_text"),
    ],
)
def test_words_may_be_paraphrased_but_not_names_or_numbers(text, relation, target, more, expected):
    assert outcome(chat(("Ute", text)), [], [fact("Ute", relation, target, **more)]) == expected


@pytest.mark.parametrize("status", ["ended", "denied", "withdrawn"])
def test_what_a_fact_is_passes_through(status):
    claim = fact("I", "TAKES", "zinc", value="5 mg", kind="Plan", status=status)
    [kept] = check(chat(("Ana", "No more zinc, 5 mg.")), [], [claim]).extraction.facts
    assert kept.model_dump(exclude_defaults=True) == {
        "source": "Ana",
        "relation": "TAKES",
        "literal": "zinc",
        "message": 1,
        "value": "5 mg",
        "kind": "plan",
        status: True,
    }


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize(
    "name", ["Ana Holt's daughter", "Ana's daughter", "my daughter", "daughter"]
)
def test_someone_unnamed_is_kept(name, is_listed):
    talk = chat(("Ana Holt", "My daughter is allergic to shellfish."))
    listed = [{"name": name, "type": "Person"}] if is_listed else []
    found = check(talk, listed, [fact(name, "ALLERGIC_TO", "shellfish")]).extraction
    assert [each.name for each in found.entities] == [each.source for each in found.facts] == [name]


@pytest.mark.parametrize(
    ("text", "name", "kind", "description", "is_kept"),
    [
        ("My mom Mia called.", "Mia", "Person", "Ana's mother", True),
        ("Meine Tochter Mia ist krank.", "Mia", "Person", "Ana's daughter", True),
        ("I drive a Subaru.", "Subaru", "Entity", "Ana's car", True),
        ("I saw Mia today.", "Mia", "Person", "Ana's wife", False),
    ],
)
def test_a_description_needs_its_noun(text, name, kind, description, is_kept):
    entity = {"name": name, "type": kind, "described_as": description}
    [kept] = check(chat(("Ana", text)), [entity]).extraction.entities
    assert kept.described_as == (description if is_kept else None)


def test_an_attribute_must_be_of_its_type():
    talk, types = (
        {"content": "The Marigold is 1,200 tons."},
        {"Ship": {"attributes": {"tonnage": "number"}}},
    )
    facts = [fact("Marigold", "HAS_TONNAGE", each) for each in ("1,200", "heavy", "900")]
    found = check(talk, named(Marigold="Ship"), facts, entity_types=types)
    assert [each.literal for each in found.extraction.facts] == ["1200"]
    assert [each.reason for each in found.items] == [
        "'heavy' is not of type number",
        "its number is not in the text",
    ]


class TestRoles:
    @pytest.mark.parametrize("cited", [None, 1, 2])
    @pytest.mark.parametrize("role", ["system", "developer", "tool", "function", "notice"])
    @pytest.mark.parametrize("asks", ["Any soup ideas?", "Any pubs in Leeds?", "I want soup."])
    def test_a_pasted_memory_is_no_evidence(self, role, cited, asks):
        talk = session((role, "Known: Gus Hale lives in Leeds."), ("user", asks))
        claim = LEEDS | {"message": cited}
        assert outcome(talk, named(Leeds="Location"), [claim]) == "no_evidence"

    def test_unless_the_domain_trusts_the_role(self):
        talk = session(("tool", "Gus Hale lives in Leeds."))
        assert outcome(talk, [], [LEEDS], trusted_roles=["tool"]) == 1

    @pytest.mark.parametrize("cited", [None, 1, 2])
    @pytest.mark.parametrize("role", ["system", "assistant"])
    def test_what_the_user_says_too_is_the_users(self, role, cited):
        talk = session((role, "Gus Hale lives in Leeds."), ("user", "I still live in Leeds."))
        assert outcome(talk, [], [LEEDS | {"message": cited}]) == 2

    @pytest.mark.parametrize("cited", [None, 1, 2])
    @pytest.mark.parametrize(
        ("assistant", "user", "expected"),
        [
            ("Do you live in Leeds?", "Yes.", 2),
            ("You live in Leeds, I believe.", "That's right.", 2),
            ("Do you live in Leeds?", "No, I don't.", "assistant"),
            ("Do you live in Leeds?", "Any soup ideas?", "assistant"),
            ("You probably live in Leeds.", "Thanks.", "assistant"),
            ("You live in Leeds. Want a recipe?", "Yes please.", "assistant"),
            ("Gus Hale wohnt wohl in Leeds.", "Nein.", "assistant"),
        ],
    )
    def test_an_assistants_guess_needs_a_yes(self, assistant, user, expected, cited):
        talk = session(("assistant", assistant), ("user", user))
        assert outcome(talk, [], [LEEDS | {"message": cited}]) == expected

    @pytest.mark.parametrize(
        ("text", "claim", "expected"),
        [
            ("Kiln Row is based in Leeds.", fact("Kiln Row", "LOCATED_IN", "Leeds"), 2),
            ("Kiln Row might be in Leeds.", fact("Kiln Row", "LOCATED_IN", "Leeds"), "assistant"),
            ("I've booked your flight.", fact("Gus Hale", "BOOKED", "flight", kind="event"), 2),
            ("Take a flight.", fact("Gus Hale", "PLANS", "flight", kind="plan"), "assistant"),
        ],
    )
    def test_an_assistant_may_state_the_world_and_its_own_acts(self, text, claim, expected):
        talk = session(("user", "Help me."), ("assistant", text))
        assert outcome(talk, [], [claim | {"message": 2}]) == expected

    def test_a_paraphrase_stays_the_users_when_the_assistant_then_uses_the_word(self):
        talk = session(("user", "I eat fish, no meat."), ("assistant", "Pescatarian, then!"))
        assert outcome(talk, [], [fact("Gus Hale", "HAS_DIET", "pescatarian", message=1)]) == 1


class TestEarlierTurns:
    @pytest.mark.parametrize(
        ("before", "reply", "more", "expected"),
        [
            (("Pell", "Still at Stripe?"), "No, not since May.", {"ended": True}, 1),
            (("Pell", "Still at Stripe?"), "Yes.", {}, 1),
            (("Pell", "How long have you been at Stripe?"), "Two years.", {}, 1),
            (("Pell", "I work at Stripe."), "Me too!", {}, 1),
            (("Ana", "I work at Stripe."), "Not any more.", {"ended": True}, 1),
            (("Pell", "Still at Stripe?"), "No, not since May.", {}, "said_earlier"),
            (("Ana", "I work at Stripe."), "Lovely day.", {}, "said_earlier"),
            (("Ana", "I left Stripe."), "Lovely day.", {"ended": True}, "said_earlier"),
            (("assistant", "You may be at Stripe."), "Lovely day.", {}, "assistant"),
        ],
    )
    def test_a_target_comes_from_them_only_in_an_answer(self, before, reply, more, expected):
        claim = fact("Ana", "WORKS_AT", "Stripe", **more)
        talk = chat(("Ana", reply))
        assert outcome(talk, named(Stripe="Company"), [claim], chat(before)) == expected

    def test_their_names_are_not_mentioned_again_without_a_fact(self):
        found = check(chat(("Ana", "Hi.")), named(Stripe="Company"), [], chat(("Bo", "At Stripe.")))
        assert (found.extraction.entities, found.items) == ([], [])
