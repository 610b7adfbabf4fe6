"""The client's methods for identity: review, merges and their undoing, and checks of the graph."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

from epigraph.client.base import ClientBase

if TYPE_CHECKING:
    from epigraph.graph.results import Rebuilt
    from epigraph.review.results import Candidates, Comparison, Explanation, MergeEvent, SweepReport


class ReviewMethods(ClientBase):
    def candidates(
        self,
        *,
        status: Literal["pending", "deferred", "rejected", "merged", "all"] = "pending",
        min_confidence: float | None = None,
        max_confidence: float | None = None,
        reason: str | None = None,
        type: str | None = None,
        entity: str | None = None,
        has_conflicts: bool | None = None,
        q: str | None = None,
        limit: int | None = 50,
        offset: int = 0,
        domain: str | None = None,
    ) -> "Candidates":
        """Pairs of entities that may be one, those that matter most first."""
        from epigraph.review.candidates import CandidateFilter, list_candidates

        chosen = CandidateFilter(
            status, min_confidence, max_confidence, reason, type, entity, has_conflicts, q
        )
        name = self._domain(domain)
        return list_candidates(self._store, name, chosen, limit=limit, offset=offset)

    def compare(self, candidate_id: str, *, domain: str | None = None) -> "Comparison":
        """A candidate's two entities, with their sources, matches and conflicts."""
        from epigraph.review.comparison import compare

        return compare(self._store, self._domain(domain), candidate_id)

    def decide(
        self,
        candidate_id: str,
        choice: Literal["accept", "reject", "defer"],
        *,
        version: str | None = None,
        reviewer: str = "reviewer",
        domain: str | None = None,
    ) -> "MergeEvent":
        """Merges a candidate's two entities, keeps them apart, or puts it aside for later.

        With the candidate's `version`, raises `Conflict` if either side has changed since.
        """
        from epigraph.review.merges import decide

        return decide(
            self._store,
            self._domain(domain),
            candidate_id,
            choice,
            reviewer=reviewer,
            version=version,
        )

    def merge(
        self, entity: str, into: str, *, reviewer: str = "reviewer", domain: str | None = None
    ) -> "MergeEvent":
        """Merges any two entities, each given by name, identifier or id."""
        from epigraph.review.merges import merge

        return merge(self._store, self._domain(domain), entity, into, reviewer=reviewer)

    def split(
        self,
        entity: str,
        *,
        episodes: Collection[str] = (),
        names: Collection[str] = (),
        reviewer: str = "reviewer",
        domain: str | None = None,
    ) -> "MergeEvent":
        """Makes another entity of its mentions in these episodes, or under these names."""
        from epigraph.review.merges import split

        name = self._domain(domain)
        return split(self._store, name, entity, episodes=episodes, names=names, reviewer=reviewer)

    def undo(
        self,
        event_id: str,
        *,
        requeue: bool = False,
        reviewer: str = "reviewer",
        domain: str | None = None,
    ) -> "MergeEvent":
        """Takes back a merge, split, rejection or deferral. An undone merge is not made again.

        With `requeue`, a pair that a reviewer merged is a candidate again, and not rejected.
        """
        from epigraph.review.undo import undo

        return undo(self._store, self._domain(domain), event_id, reviewer=reviewer, requeue=requeue)

    def merge_history(
        self,
        entity: str | None = None,
        *,
        q: str | None = None,
        automatic: bool | None = None,
        limit: int | None = 50,
        offset: int = 0,
        domain: str | None = None,
    ) -> "list[MergeEvent]":
        """Merges and reviewers' decisions, latest first."""
        from epigraph.review.history import history_page

        name = self._domain(domain)
        return history_page(
            self._store, name, entity, q=q, automatic=automatic, limit=limit, offset=offset
        ).events

    def explain(
        self, entity: str, *, limit: int | None = 50, offset: int = 0, domain: str | None = None
    ) -> "Explanation":
        """Why each mention belongs to the entity."""
        from epigraph.review.explain import explain

        return explain(self._store, self._domain(domain), entity, limit=limit, offset=offset)

    def sweep(
        self, *, full: bool = False, dry_run: bool = False, domain: str | None = None
    ) -> "SweepReport":
        """Settles identity now, for what changed since the last sweep or for everything."""
        from epigraph.review.sweep import sweep

        return sweep(self._store, self._domain(domain), full=full, dry_run=dry_run)

    def verify(self, *, domain: str | None = None) -> "Rebuilt":
        """Compares the graph with one rebuilt from its evidence, and changes nothing."""
        from epigraph.graph.verification import verify

        return verify(self._store, self._domain(domain))

    def rebuild(self, *, domain: str | None = None) -> "Rebuilt":
        """Replaces the graph with one rebuilt from its evidence. Returns what that corrected."""
        from epigraph.graph.verification import rebuild

        return rebuild(self._store, self._domain(domain))
