"""The embedder that the settings ask for. No model is loaded until it is used."""

from epigraph.providers.base import Embedder
from epigraph.providers.openai_api import OpenAIApi
from epigraph.providers.openai_embedder import OpenAIEmbedder
from epigraph.settings import Settings


def embedder_for(settings: Settings, api: OpenAIApi | None = None) -> Embedder | None:
    if settings.chosen_embedder == "none":
        return None
    if settings.chosen_embedder == "openai":
        return OpenAIEmbedder(api or OpenAIApi(settings), settings.embedding_model)
    from epigraph.providers.local_embedder import LocalEmbedder

    return LocalEmbedder(settings.embedding_model)
