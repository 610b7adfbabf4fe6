"""Plainer forms of a request, for servers that refuse a part of the usual one."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, NamedTuple

Body = Mapping[str, Any]

# They only limit a reply's size or spelling. The reply is checked on arrival in any case.
_BOUNDS = ("maxItems", "minItems", "maxLength", "minLength", "minimum", "maximum", "pattern")


class Fallback(NamedTuple):
    name: str
    # A refusal whose body has these words may be mended by `simplify`.
    words: str
    simplify: Callable[[Body], Body]


def _without_field(name: str, body: Body) -> Body:
    return {key: value for key, value in body.items() if key != name}


def _schema_in(body: Body) -> Any:
    return body.get("response_format", {}).get("json_schema", {}).get("schema")


def _without_keywords(keywords: Collection[str], body: Body) -> Body:
    def prune(schema: Any) -> Any:
        if isinstance(schema, list):
            return list(map(prune, schema))
        if not isinstance(schema, dict):
            return schema
        return {
            # The keys under these two are names, not keywords.
            key: {name: prune(each) for name, each in value.items()}
            if key in ("properties", "$defs")
            else prune(value)
            for key, value in schema.items()
            if key not in keywords
        }

    if not (schema := _schema_in(body)):
        return body
    wanted = body["response_format"]
    pruned = {**wanted["json_schema"], "schema": prune(schema)}
    return {**body, "response_format": {**wanted, "json_schema": pruned}}


def _schema_in_prompt(body: Body) -> Body:
    if not (schema := _schema_in(body)):
        return body
    first, *rest = body["messages"]
    content = f"{first['content']}\n\nAnswer in JSON with this schema: {json.dumps(schema)}"
    messages = [{**first, "content": content}, *rest]
    return {**body, "messages": messages, "response_format": {"type": "json_object"}}


# The mildest come first.
FALLBACKS = (
    *(
        Fallback(f"without {name}", words, partial(_without_field, name))
        for name, words in (("store", r"\bstore\b"), ("encoding_format", "encoding.?format|base64"))
    ),
    *(
        Fallback(f"without {keyword}", keyword, partial(_without_keywords, [keyword]))
        for keyword in ("additionalProperties", "description")
    ),
    # Gemini and vLLM do not say which bound they refuse.
    Fallback(
        "without bounds in the schema",
        "(max|min)_?(items|length)|too many states|invalid argument|grammar"
        "|(invalid|unsupported)[^.]*schema|schema[^.]*(support|complex|large|invalid)",
        partial(_without_keywords, _BOUNDS),
    ),
    Fallback(
        "with the schema in the prompt",
        "(response_format|json_schema)[^.]*(unavailable|not support|unsupported)"
        "|(not support|unsupported)[^.]*(response_format|json_schema)|response_schema",
        _schema_in_prompt,
    ),
)


def fallback_for(refusal: str, body: Body) -> Fallback | None:
    """The mildest that the refusal points to and that changes this request."""
    for each in FALLBACKS:
        if re.search(each.words, refusal, re.IGNORECASE) and each.simplify(body) != body:
            return each
    return None
