"""Embeds text on this machine, with a small ONNX model."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from filelock import FileLock

from epigraph.embedded.cache import cache_dir
from epigraph.model.text import clean
from epigraph.providers.base import Suspended, Usage, Vectors

if TYPE_CHECKING:
    from fastembed import TextEmbedding

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_BATCH_SIZE = 32

# fastembed's list of models is one per process, so loads take turns.
_loading = threading.Lock()


class LocalEmbedder:
    def __init__(self, model: str | None = None) -> None:
        self._model_name = model or DEFAULT_MODEL
        self._model: TextEmbedding | None = None
        # One call already uses every core; a second at once would only double the memory.
        self._running = threading.Lock()
        self.name = f"local:{self._model_name}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return Vectors([], Usage())
        # A batch is padded to its longest text.
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        with self._running:
            if self._model is None:
                with _loading:
                    self._model = _load(self._model_name)
            found = self._model.embed([clean(texts[index]) for index in order], _BATCH_SIZE)
            vectors = {index: vector.tolist() for index, vector in zip(order, found, strict=True)}
        return Vectors([vectors[index] for index in range(len(texts))], Usage())


def _load(name: str) -> "TextEmbedding":
    from fastembed import TextEmbedding

    _register(name)
    folder = cache_dir() / "embedders"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            return TextEmbedding(name, cache_dir=str(folder), enable_cpu_mem_arena=False)
    except (ValueError, OSError) as error:
        raise Suspended(
            f"could not download the embedding model {name} into {folder}: {error} "
            "Check the network, or set EPIGRAPH_EMBEDDER=none."
        ) from error


def _register(name: str) -> None:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if any(
        known["model"].lower() == name.lower() for known in TextEmbedding.list_supported_models()
    ):
        return
    if name != DEFAULT_MODEL:
        raise Suspended(
            f"fastembed has no model {name!r}. Set EPIGRAPH_EMBEDDING_MODEL to one of "
            "TextEmbedding.list_supported_models(), or unset it."
        )
    TextEmbedding.add_custom_model(
        name, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=name), dim=384
    )
