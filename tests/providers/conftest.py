import pytest

from epigraph.providers.openai_api import OpenAIApi
from epigraph.settings import load_settings

KEY = "sk-not-a-real-key"


@pytest.fixture
def make_api(provider):
    made = []

    def make(gate=None, **settings):
        given = {"openai_base_url": provider.url, "openai_api_key": KEY, **settings}
        made.append(OpenAIApi(load_settings(**given), gate))
        return made[-1]

    yield make
    for api in made:
        api.close()
