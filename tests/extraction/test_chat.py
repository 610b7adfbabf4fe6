import json
import re
from dataclasses import replace

import pytest

from epigraph.extraction.chat import OpenAIExtractor
from epigraph.extraction.rules import prompt
from epigraph.extraction.rules.roles import for_extractor
from epigraph.extraction.splits import extract_whole
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.vocabulary import Vocabulary
from epigraph.providers.base import ProviderError, Rejected, TooLong, Usage
from tests.model.episodes import chat, chunk_of, fact
from tests.support.provider import Response, refusal, said

SHORT = chat(("Dana Whitfield", "I joined Norvale Labs last month."))
EMPTY = '{"entities": [], "facts": []}'
FOUND = json.dumps({"entities": [{"name": "Dana"}], "facts": [fact("Dana", "LIKES", "tea")]})


@pytest.fixture
def extract(make_api):
    extractor = OpenAIExtractor(make_api(), "some-model")
    return lambda episode=SHORT, earlier=(): extract_whole(
        extractor, replace(chunk_of(episode), earlier=earlier), Vocabulary()
    )


class TestRequest:
    def test_is_short_and_asks_for_the_schema(self, extract, provider):
        extract()
        (call,) = provider.chat_calls
        assert call.body["response_format"]["json_schema"]["name"] == "Extraction"
        assert set(call.body) == {"model", "messages", "response_format", "store"}
        assert len(json.dumps(call.body)) <= 6000

    def test_all_that_changes_comes_last(self, extract, provider):
        extract()
        extract({"occurred_at": "2021-03-09", "content": "Ivo lives in Tallow."})
        extract(earlier=chunk_of({"content": "Pell: Where do you work?"}).turns)
        first, second, third = (call.body["messages"] for call in provider.chat_calls)
        assert first[:-1] == second[:-1] == third[: len(first) - 1]
        assert first[-1] == third[-1] and first[-1]["role"] == "user"
        assert "Where do you work?" in json.dumps(third)
        assert "2021-03-09" in second[-1]["content"]
        assert first[-1]["content"].endswith("Dana Whitfield: I joined Norvale Labs last month.")

    def test_a_domains_types_come_after_the_fixed_part(self):
        ship = {"description": "A vessel.", "attributes": {"tonnage": "number"}}
        own = DomainSettings.model_validate({"entity_types": {"Ship": ship}}).vocabulary
        plain, custom = (prompt.messages(chunk_of(SHORT), each) for each in (Vocabulary(), own))
        assert custom[0]["content"].startswith(plain[0]["content"].removesuffix("."))
        assert "Ship: A vessel." in custom[0]["content"] and "HAS_TONNAGE" in custom[0]["content"]

    def test_a_system_prompt_is_not_sent_and_lines_keep_their_numbers(self):
        roles = [("system", None), ("user", "Gus"), ("tool", "lookup"), ("assistant", "Aria")]
        talk = {"messages": [{"role": r, "name": n, "content": f"By {r}."} for r, n in roles]}
        shown = for_extractor(chunk_of(talk), DomainSettings())
        assert prompt.messages(shown, Vocabulary())[-1]["content"].splitlines()[1:] == [
            "[2] Gus: By user.",
            "[4] (assistant) Aria: By assistant.",
        ]

    def test_odd_characters_go_out_and_come_back_storable(self, extract, provider):
        provider.script("<|endoftext|> �� {x} 茶", [("a\0\ud83d </think>", "Person")])
        reply = extract({"content": "<|endoftext|> \0\ud83d {x} 茶"})
        assert reply.extraction.entities[0].name == "a�� </think>"


class TestReply:
    @pytest.mark.parametrize(
        "content",
        [
            FOUND,
            f"Here you are:\n```json\n{FOUND}\n```\nAnything else?",
            f"The shape is {{...}} or {EMPTY}. So: {FOUND}",
            f'<think>{{"entities": [{{}}, {{}}, {{}}], "facts": []}}</think>{FOUND}',
            f"[{FOUND}]",
            f'{{"Extraction": {FOUND}}}',
            FOUND.replace('"tea"', '"tea", "message": "first", "valid_at": null, "mood": 3'),
            [{"type": "thinking"}, {"type": "text", "text": FOUND}],
        ],
    )
    def test_is_read_whatever_is_around_it(self, extract, provider, content):
        provider.intercept = lambda request: said(content)
        reply = extract()
        assert [each.target for each in reply.extraction.facts] == ["tea"]
        assert reply.usage == Usage(1, 100, 20)

    @pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
    @pytest.mark.parametrize(
        ("content", "reasoning", "targets"),
        [
            ("", FOUND, ["tea"]),
            (None, f"First {FOUND.replace('tea', 'coffee')}, but no: {FOUND} Done.", ["tea"]),
            (EMPTY, FOUND, []),
            ("", f"The shape is {EMPTY}, so let me", None),
            ("", FOUND[:-10], None),
        ],
        ids=["alone", "after a draft", "beside an answer", "only the shape", "cut off"],
    )
    def test_may_come_as_reasoning(self, extract, provider, field, content, reasoning, targets):
        message = {"content": content, field: reasoning}
        provider.intercept = lambda request: Response({"choices": [{"message": message}]})
        if targets is None:
            with pytest.raises(ProviderError, match="not an extraction"):
                extract()
        else:
            assert [each.target for each in extract().extraction.facts] == targets

    def test_empty_lists_are_no_facts(self, extract, provider):
        provider.intercept = lambda request: said(EMPTY)
        assert extract().extraction.model_dump() == json.loads(EMPTY)

    @pytest.mark.parametrize(
        "content",
        [
            *("", " ", None, "I found nothing.", "{}", "[]", '{"entities": []}', FOUND[:-10]),
            *(f"Like {EMPTY}: {FOUND[:-10]}", f"<think>Perhaps {EMPTY}", '{"entities":' * 5000),
            '{"entities": "none", "facts": []}',
        ],
        ids=lambda content: repr(content)[:30],
    )
    def test_that_cannot_be_read_is_a_failure_with_its_cost(self, extract, provider, content):
        provider.intercept = lambda request: said(content)
        with pytest.raises(ProviderError) as raised:
            extract()
        assert (type(raised.value), raised.value.usage) == (ProviderError, Usage(1, 100, 20))

    @pytest.mark.parametrize(
        ("response", "kind"),
        [
            (said(EMPTY, "content_filter"), Rejected),
            (Response({"choices": [{"message": {"content": None, "refusal": "No."}}]}), Rejected),
            (Response({"choices": []}), ProviderError),
            (Response({"choices": [{"message": "hi"}]}), ProviderError),
        ],
    )
    def test_that_is_refused_or_missing(self, extract, provider, response, kind):
        provider.intercept = lambda request: response
        with pytest.raises(ProviderError) as raised:
            extract()
        assert type(raised.value) is kind


class TestHalving:
    LONG = chat(*((f"P{n}", f"I like topic{n}, as I have often said to you.") for n in range(12)))

    @staticmethod
    def reading_three_lines(otherwise):
        def answer(request):
            lines = re.findall(r"\[(\d+)\] (\w+): I like (\w+)", request.text)
            if len(lines) > 3:
                return otherwise
            entities = [{"name": name, "key": f"e{n}"} for n, name, _ in lines]
            facts = [fact(f"e{n}", "LIKES", topic, message=int(n)) for n, _, topic in lines]
            return said(json.dumps({"entities": entities, "facts": facts}))

        return answer

    @pytest.mark.parametrize(
        "too_long", [said(FOUND[:30], "length"), refusal(400, code="context_length_exceeded")]
    )
    def test_the_pieces_add_up_to_the_whole(self, extract, provider, too_long):
        provider.intercept = self.reading_three_lines(too_long)
        found = extract(self.LONG).extraction
        assert [(f.source, f.target, f.message) for f in found.facts] == [
            (f"P{n}", f"topic{n}", n + 1) for n in range(12)
        ]

    def test_calls_that_were_cut_off_are_paid_for(self, extract, provider):
        provider.intercept = self.reading_three_lines(said("", "length"))
        assert extract(self.LONG).usage.calls == len(provider.chat_calls) > 4

    @pytest.mark.parametrize("episode", [SHORT, LONG])
    def test_it_gives_up_soon_if_nothing_fits(self, extract, provider, episode):
        provider.intercept = lambda request: said("", "length")
        with pytest.raises(TooLong) as raised:
            extract(episode)
        assert raised.value.usage.calls == len(provider.chat_calls) <= 6
