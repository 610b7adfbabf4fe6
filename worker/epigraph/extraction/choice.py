"""Which extractor and embedder the settings ask for. No model is loaded until it is used."""

from epigraph.extraction.chat import OpenAIExtractor
from epigraph.providers.base import Embedder, Extractor
from epigraph.providers.openai_api import Gate, OpenAIApi
from epigraph.providers.openai_embedder import OpenAIEmbedder
from epigraph.settings import Settings


def extractor_for(settings: Settings, gate: Gate | None = None) -> Extractor:
    if settings.chosen_extractor == "openai":
        return OpenAIExtractor(OpenAIApi(settings, gate), settings.model)
    from epigraph.extraction.local import LocalExtractor

    return LocalExtractor()


def embedder_for(settings: Settings, gate: Gate | None = None) -> Embedder | None:
    if settings.chosen_embedder == "none":
        return None
    if settings.chosen_embedder == "openai":
        return OpenAIEmbedder(OpenAIApi(settings, gate), settings.embedding_model)
    from epigraph.providers.local_embedder import LocalEmbedder

    return LocalEmbedder(settings.embedding_model)


def model_names(settings: Settings) -> tuple[str, str | None]:
    embedder = embedder_for(settings)
    return extractor_for(settings).name, embedder.name if embedder else None
