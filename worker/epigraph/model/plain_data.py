"""Results as JSON's own types, for the fronts that print or send them."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from typing import Any

from epigraph.model.dates import format_instant


def as_data(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        return {field.name: as_data(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, date):
        return format_instant(value) if isinstance(value, datetime) else value.isoformat()
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "_asdict"):
        return as_data(value._asdict())
    if isinstance(value, Mapping):
        return {key: as_data(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return as_data(sorted(value))
    return [as_data(item) for item in value] if isinstance(value, list | tuple) else str(value)
