"""The extractor that the settings ask for. No model is loaded until it is used."""

from epigraph.extraction.chat import OpenAIExtractor
from epigraph.providers.base import Extractor
from epigraph.providers.openai_api import OpenAIApi
from epigraph.settings import Settings


def extractor_for(settings: Settings, api: OpenAIApi | None = None) -> Extractor:
    if settings.chosen_extractor == "openai":
        return OpenAIExtractor(api or OpenAIApi(settings), settings.model)
    from epigraph.extraction.local import LocalExtractor

    return LocalExtractor()
