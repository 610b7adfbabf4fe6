"""Tools' argument schemas, in the subset of JSON Schema that every host takes.

Gemini's function declarations are the narrowest: one unknown keyword, `$ref` or null type fails
every message. The server still checks each call against the full rules.
"""

from typing import Any

from epigraph.model.links import DEFAULT_TYPE

Schema = dict[str, Any]

_KEPT = (
    *("type", "description", "enum", "default", "required"),
    *("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"),
)


def plain(schema: Schema, definitions: Schema | None = None) -> Schema:
    definitions = schema.get("$defs", {}) if definitions is None else definitions
    schema = _resolved(schema, definitions)
    result = {key: schema[key] for key in _KEPT if schema.get(key) is not None}
    if "items" in schema:
        result["items"] = plain(schema["items"], definitions)
    if "properties" in schema:
        properties = schema["properties"].items()
        result["properties"] = {name: plain(each, definitions) for name, each in properties}
    return result


def _resolved(schema: Schema, definitions: Schema) -> Schema:
    """With its reference filled in, and of a choice of types the first that is not null."""
    own = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf")}
    if "$ref" in schema:
        return _resolved(definitions[schema["$ref"].rpartition("/")[2]], definitions) | own
    if "anyOf" in schema:
        first = next(each for each in schema["anyOf"] if each.get("type") != "null")
        return _resolved(first, definitions) | own
    if patterns := schema.get("patternProperties"):
        # Links are keyed by any type. The usual one shows what a value looks like.
        return own | {"properties": {DEFAULT_TYPE: next(iter(patterns.values()))}}
    return own
