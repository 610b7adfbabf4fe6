"""The profile, as a tool and as a resource. Their docstrings are what an agent reads."""

from typing import Annotated

from pydantic import Field

from epigraph.mcp_server.session import Domain, Result, Tools
from epigraph.profile.profile import MAX_TOKENS, profile_of


class ProfileTools(Tools):
    def get_profile(
        self,
        entity: Annotated[str | None, Field(description="Default: the user.")] = None,
        maxTokens: Annotated[int, Field(ge=1, le=MAX_TOKENS)] = 500,
        domain: Domain = None,
    ) -> Result:
        """What to always keep in mind about the user: instructions, constraints, people, plans."""
        found = profile_of(self._store, self._domain(domain), entity, max_tokens=maxTokens)
        facts = (fact for section in found.sections.values() for fact in section)
        episodes = list(dict.fromkeys(key for fact in facts for key in fact.episodes))
        return {"text": found.text, "tokens": found.tokens, "episodes": episodes}

    def profile(self) -> str:
        """What to always keep in mind about the user."""
        return profile_of(self._store, self._domain(None)).text
