"""The extractor that needs no key: patterns over spaCy's dependency parse. English only."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from epigraph.extraction.local.model import load_model
from epigraph.extraction.local.parse import parse
from epigraph.extraction.local.reader import read
from epigraph.model.chunks import Chunk
from epigraph.model.vocabulary import Vocabulary
from epigraph.providers.base import Reply, Usage

if TYPE_CHECKING:
    from spacy.language import Language

# One model serves the process, a chunk at a time: spaCy's vocabulary is not safe to share.
_parsing = threading.Lock()
_model: "Language | None" = None


class LocalExtractor:
    name = "local"
    prompt_version = "1"

    def extract(self, chunk: Chunk, vocabulary: Vocabulary, earlier: Sequence[str] = ()) -> Reply:
        """The patterns are fixed, so a domain's own relations and `earlier` play no part."""
        global _model
        speakers = {
            part for turn in chunk.turns for part in (turn.speaker_label or "").lower().split()
        }
        with _parsing:
            _model = _model or load_model()
            # Without the zone, spaCy keeps every word that it has ever seen.
            with _model.memory_zone():
                sentences = parse(_model, [turn.text for turn in chunk.turns], speakers)
        return Reply(read(chunk, sentences), Usage())
