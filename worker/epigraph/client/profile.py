"""The client's methods for the profile."""

from __future__ import annotations

from typing import TYPE_CHECKING

from epigraph.client.base import ClientBase

if TYPE_CHECKING:
    from epigraph.profile.results import UserProfile
    from epigraph.search.results import FactView


class ProfileMethods(ClientBase):
    def profile(
        self, entity: str | None = None, *, max_tokens: int = 500, domain: str | None = None
    ) -> UserProfile:
        """What an assistant should always know of the domain's owner, or of an entity."""
        from epigraph.profile.profile import profile_of

        return profile_of(self._store, self._domain(domain), entity, max_tokens=max_tokens)

    def pin(self, fact_id: str, *, domain: str | None = None) -> FactView:
        """Puts a fact first in the profile, for as long as it holds."""
        from epigraph.profile.profile import set_pinned

        return set_pinned(self._store, self._domain(domain), fact_id, True)

    def unpin(self, fact_id: str, *, domain: str | None = None) -> FactView:
        """Takes a fact's pin off."""
        from epigraph.profile.profile import set_pinned

        return set_pinned(self._store, self._domain(domain), fact_id, False)
