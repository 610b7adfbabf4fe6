"""What ingesting would cost, worked out with no model call and no write."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from epigraph.extraction.rules import prompt
from epigraph.extraction.rules.roles import for_extractor
from epigraph.intake.ingest import Entry
from epigraph.model.chunks import chunk_at, cut, parts_of
from epigraph.model.payload import CheckedEpisode
from epigraph.model.text import estimate_tokens
from epigraph.storage import domains, episodes
from epigraph.storage.domains import Domain
from epigraph.storage.drafts import tombstone
from epigraph.storage.store import Store


@dataclass
class Estimate:
    """For a hosted model. Replies come on top: their length depends on the facts found."""

    episodes: int = 0
    unchanged: int = 0
    calls: int = 0
    input_tokens: int = 0
    embedding_tokens: int = 0


def estimate(store: Store, domain: str, batches: Iterable[Sequence[Entry]]) -> Estimate:
    total = Estimate()
    for batch in batches:
        with store.transaction(snapshot=True) as tx:
            found = domains.find_or_empty(tx, domain)
            known = episodes.known_marks(tx, found, [entry.checked for entry in batch])
        for _, _, checked in batch:
            mark = tombstone(checked.id, checked.payload_hash)
            if mark in known:
                total.unchanged += 1
            else:
                known.add(mark)
                _add(total, checked, found)
    return total


def _add(total: Estimate, checked: CheckedEpisode, domain: Domain) -> None:
    total.episodes += 1
    parts = parts_of(checked.episode, datetime.now(UTC))
    for spans in cut(parts, domain.settings.chunk_tokens):
        chunk = chunk_at(parts, spans)
        total.embedding_tokens += estimate_tokens(chunk.text)
        if not checked.episode.is_supplied and (shown := for_extractor(chunk, domain.settings)):
            texts = [each["content"] for each in prompt.messages(shown, domain.vocabulary)]
            texts.append(json.dumps(prompt.reply_schema(shown, domain.vocabulary)))
            total.calls += 1
            total.input_tokens += sum(map(estimate_tokens, texts))
