"""The extractor that needs no key: patterns over spaCy's dependency parse. English only."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from epigraph.providers.base import Reply, Usage
from epigraph.providers.local_extractor.model import load_model
from epigraph.rules.chunking import Chunk
from epigraph.rules.extraction import ExtractedEntity, ExtractedFact, Extraction
from epigraph.rules.vocabulary import Vocabulary

if TYPE_CHECKING:
    from spacy.language import Language

_VERBS = {
    ("work", "at"): ("WORKS_AT", "Company"),
    ("work", "for"): ("WORKS_AT", "Company"),
    ("join", ""): ("WORKS_AT", "Company"),
    ("live", "in"): ("LIVES_IN", "Location"),
    ("move", "to"): ("LIVES_IN", "Location"),
    ("marry", ""): ("SPOUSE_OF", "Person"),
}


class LocalExtractor:
    name = "local"
    prompt_version = "1"

    def __init__(self) -> None:
        self._model: Language | None = None
        self._lock = threading.Lock()

    def extract(self, chunk: Chunk, vocabulary: Vocabulary, earlier: Sequence[str] = ()) -> Reply:
        with self._lock:
            if self._model is None:
                self._model = load_model()
            docs = list(self._model.pipe(turn.text for turn in chunk.turns))
        types: dict[str, str] = {}
        facts = []
        for number, (turn, doc) in enumerate(zip(chunk.turns, docs, strict=True), 1):
            names = {
                each.root: " ".join(t.text for t in each if t.pos_ == "PROPN")
                for each in doc.noun_chunks
            }
            for word, name in names.items():
                preposition = word.head.lower_ if word.dep_ == "pobj" else ""
                verb = word.head.head if preposition else word.head
                found = _VERBS.get((verb.lemma_, preposition))
                if not (name and found and word.dep_ in ("pobj", "dobj")):
                    continue
                for subject in (each for each in verb.lefts if each.dep_ == "nsubj"):
                    source = turn.speaker_label if subject.lower_ == "i" else names.get(subject)
                    if source:
                        types.update({source: "Person", name: found[1]})
                        facts.append(
                            ExtractedFact(
                                source=source,
                                relation=found[0],
                                target=name,
                                fact=verb.sent.text,
                                message=number,
                            )
                        )
        entities = [ExtractedEntity(name=name, type=kind) for name, kind in types.items()]
        return Reply(Extraction(entities=entities, facts=facts), Usage())
