"""Fields of other programs' JSON, which may be missing, null or of another type."""

from collections.abc import Mapping
from typing import Any

Fields = Mapping[str, Any]


def text_at(fields: Fields, *names: str) -> str:
    """The first of these fields that holds text or a number."""
    found = (fields.get(name) for name in names)
    return next(
        (str(each).strip() for each in found if each and type(each) in (str, int, float)), ""
    )


def object_at(fields: Fields, name: str) -> Fields:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def list_at(fields: Fields, name: str) -> list[Any]:
    value = fields.get(name)
    return value if isinstance(value, list) else []


def objects_at(fields: Fields, *names: str) -> list[Fields]:
    return [each for name in names for each in list_at(fields, name) if isinstance(each, dict)]
