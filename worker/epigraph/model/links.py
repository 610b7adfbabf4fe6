"""The shapes of a link between two episodes, and of a reference into another domain."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from epigraph.errors import InvalidInput
from epigraph.model.fields import MAX_NAME_LENGTH, Instant
from epigraph.model.text import clean

DEFAULT_TYPE = "relates_to"
_MAX_EXTRA_BYTES = 1 << 20


def checked_extra(extra: Mapping[str, Any]) -> dict[str, Any]:
    """Another program's fields, fit to store."""
    try:
        written = json.dumps(dict(extra), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise InvalidInput("cannot be written as JSON", "extra") from None
    if len(written) > _MAX_EXTRA_BYTES:
        raise InvalidInput("is over the limit of 1 MiB", "extra")
    cleaned: dict[str, Any] = _cleaned(json.loads(written))
    return cleaned


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {clean(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean(value) if isinstance(value, str) else value


def _has_text(text: str) -> str:
    if text.isspace():
        raise ValueError("is blank")
    return text


_Clean = BeforeValidator(_cleaned)
_Key = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH), _Clean]


class _Between(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    source: _Key
    target: _Key
    created_at: Instant = None
    extra: Annotated[dict[str, Any], AfterValidator(checked_extra)] = {}


class NewLink(_Between):
    type: Annotated[str, Field(min_length=1, max_length=100), _Clean, AfterValidator(_has_text)] = (
        DEFAULT_TYPE
    )
    strength: float = Field(default=1.0, ge=0, le=1, allow_inf_nan=False)


class NewReference(_Between):
    target_domain: str
    description: Annotated[str, Field(max_length=10_000), _Clean] | None = None
    bidirectional: bool = False
