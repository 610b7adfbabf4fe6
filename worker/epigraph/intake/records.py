"""Adds a structured record, which is an episode like any other."""

from collections.abc import Mapping
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.intake.accept import accept
from epigraph.intake.results import RecordReceipt
from epigraph.model.episode import RECORD_FIELDS
from epigraph.model.payload import check_episode
from epigraph.model.records import record_hash
from epigraph.storage.store import Store


def add_record(store: Store, domain: str, fields: Mapping[str, Any]) -> RecordReceipt:
    """`fields` are an episode's. Those that are empty are left out."""
    given = {name: value for name, value in fields.items() if value not in (None, "", [], (), {})}
    if given.keys().isdisjoint(RECORD_FIELDS):
        raise InvalidInput("a record needs a topic, a context, decisions or a rationale")
    payload = check_episode(given).payload
    [receipt] = accept(store, domain, [payload])
    return RecordReceipt(
        receipt.id, receipt.version, receipt.state, receipt.outcome, str(record_hash(payload))
    )
