"""Reads the labelled sentences and episodes that an extractor is scored on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from epigraph.errors import InvalidInput
from epigraph.model.episode import Episode
from epigraph.model.fields import Name
from epigraph.model.payload import check_episode
from epigraph.model.supplied import SuppliedFact
from epigraph.model.validation import validate
from epigraph.readers import Problem
from epigraph.readers.json_values import values, values_by_line
from epigraph.readers.source import READ_ERRORS, Source, failure


class _LabelledSentence(BaseModel):
    sentence: Annotated[str, Field(min_length=1)]
    relation: Name
    pairs: list[tuple[Name, Name]]


class _Labels(BaseModel):
    expected: list[SuppliedFact]


@dataclass(frozen=True, slots=True)
class Example:
    line: int
    episode: Episode
    expected: list[SuppliedFact]
    # A sentence is labelled for this one relation, and without times. An episode is for all.
    relation: str | None = None


def read_examples(path: Path) -> Iterator[Example | Problem]:
    """From JSON lines, or JSON laid out in any other way. Bad input is yielded, never raised."""
    source = Source(str(path), path, lambda: path.open("rb"))
    try:
        if path.exists() and not path.is_file():
            raise InvalidInput("is not a file")
        first_line = source.head.partition("\n")[0].strip()
        is_lines = first_line.startswith("{") and first_line.endswith("}")
        for item in values_by_line(source) if is_lines else values(source):
            if isinstance(item, Problem):
                yield item
                continue
            try:
                yield _example(item.value, item.line)
            except InvalidInput as error:
                yield Problem.of(error, source.name, item.line)
    except READ_ERRORS as error:
        yield failure(source.name, error)


def _example(record: object, line: int) -> Example:
    if not isinstance(record, dict) or not record.keys() & {"sentence", "expected"}:
        raise InvalidInput(
            "needs `sentence`, `relation` and `pairs`, or an episode with its `expected` facts"
        )
    if "sentence" in record:
        row = validate(_LabelledSentence, record)
        expected = [
            validate(SuppliedFact, {"source": source, "relation": row.relation, "target": target})
            for source, target in row.pairs
        ]
        episode = check_episode({"content": row.sentence}).episode
        return Example(line, episode, expected, row.relation)
    labels = validate(_Labels, record)
    episode = check_episode({key: record[key] for key in record.keys() - {"expected"}}).episode
    if episode.is_supplied:
        raise InvalidInput("no extractor reads an episode that supplies its own", "facts")
    return Example(line, episode, labels.expected)
