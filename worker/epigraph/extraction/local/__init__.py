"""The extractor that needs no key: it reads facts from spaCy's dependency parse. English only."""

import threading
from functools import partial
from typing import TYPE_CHECKING

from epigraph.extraction.local.lexicon import USER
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
    prompt_version = "3"

    def extract(self, chunk: Chunk, vocabulary: Vocabulary) -> Reply:
        global _model
        labels = (turn.speaker_label or "" for turn in (*chunk.earlier, *chunk.turns))
        speakers = {part for label in labels for part in label.lower().split()} - {
            USER,
            "assistant",
        }
        with _parsing:
            _model = _model or load_model()
            # Without the zone, spaCy keeps every word that it has ever seen.
            with _model.memory_zone():
                found = read(chunk, vocabulary, partial(parse, _model, speakers=speakers))
        return Reply(found, Usage())
