"""What a domain says of an entity type: a description, and typed attributes."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, model_validator

from epigraph.model.dates import parse_period
from epigraph.model.text import clean, fold

_Text = Annotated[str, StringConstraints(max_length=500), AfterValidator(clean)]
_TRUTHS = {"true": "true", "yes": "true", "false": "false", "no": "false"}


class Attribute(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    type: Literal["text", "number", "integer", "boolean", "date"] = "text"
    description: _Text = ""
    choices: list[_Text] = []

    @model_validator(mode="before")
    @classmethod
    def _from_a_type_alone(cls, value: Any) -> Any:
        return {"type": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _only_text_has_choices(self) -> Self:
        if self.choices and self.type != "text":
            raise ValueError("only an attribute of type text can have choices")
        return self

    def __str__(self) -> str:
        expected = " or ".join(self.choices) or self.type
        return f"{expected}: {self.description}" if self.description else expected

    def checked(self, value: object) -> str:
        """The value in its one spelling. Raises ValueError if it is not of this type."""
        if isinstance(value, str | int | float) and (text := self._spelled(str(value).strip())):
            return text
        expected = f"one of {', '.join(self.choices)}" if self.choices else f"of type {self.type}"
        raise ValueError(f"{str(value)[:60]!r} is not {expected}")

    def _spelled(self, text: str) -> str | None:
        if self.choices:
            return next((each for each in self.choices if fold(each) == fold(text)), None)
        if self.type == "text":
            return text
        if self.type == "boolean":
            return _TRUTHS.get(text.lower())
        try:
            return parse_period(text).text if self.type == "date" else self._number(text)
        except ValueError:
            return None

    def _number(self, text: str) -> str | None:
        head, *groups = text.partition(".")[0].split(",")
        if head and all(len(group) == 3 for group in groups):
            text = text.replace(",", "")
        if text.lstrip("+-").isdecimal():
            return str(int(text))
        number = float(text)
        if number.is_integer():
            return str(int(number))
        return str(number) if self.type == "number" and math.isfinite(number) else None


class EntityType(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    description: _Text = ""
    attributes: dict[str, Attribute] = {}
