"""Tools that find and read memories. Their docstrings are what an agent reads."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from epigraph.curation.results import Traversal
from epigraph.curation.traversal import traverse
from epigraph.errors import InvalidInput, NotFound
from epigraph.mcp_server.graph import brief_fact
from epigraph.mcp_server.session import Domain, MemoryId, Result, Time, Tools
from epigraph.model.plain_data import as_data
from epigraph.search.browse import list_episodes, show_episode
from epigraph.search.filters import Filters
from epigraph.search.profiles import entity_profile
from epigraph.search.results import EpisodeView, mermaid_label
from epigraph.search.search import search

# In a list of memories, so that one long mail does not fill an agent's context.
_MAX_CONTENT = 5000
_MAX_ENTITIES = 20

Count = Annotated[int, Field(ge=1, le=200)]
Depth = Annotated[int, Field(ge=1, le=10)]
Start = Annotated[str | None, Field(description="The id of the memory to start from.")]
Types = Annotated[list[str] | None, Field(description="Follow only links of these types.")]
Strength = Annotated[float, Field(ge=0, le=1, description="Follow only links this strong.")]
Query = Annotated[str, Field(description='Any words. "A phrase" must be there; a -word must not.')]


class Keywords(BaseModel):
    model_config = ConfigDict(extra="forbid")

    keywords: list[str]


class Recalling(Tools):
    def recall_memories(
        self,
        strategy: Literal["recent", "related", "path", "tag", "content"] = "recent",
        maxNodes: Count = 10,
        startNodeId: Start = None,
        path: Annotated[str | None, Field(description="This path, or one under it.")] = None,
        tags: Annotated[list[str] | None, Field(description="Every one of these.")] = None,
        query: Query | None = None,
        search: Annotated[Keywords | None, Field(description="In place of query.")] = None,
        relationshipTypes: Types = None,
        minStrength: Strength = 0,
        after: Time = None,
        before: Time = None,
        domain: Domain = None,
    ) -> Result:
        """Recall memories: the most recent; those related to startNodeId, by links and then by
        the entities that they share; those under a path; those with tags; or by content (query).

        path, tags, after and before also narrow recent, path, tag and content.
        """
        name = self._domain(domain)
        query = query or (" ".join(search.keywords) if search else None)
        needs = {"related": "startNodeId", "path": "path", "tag": "tags", "content": "query"}
        given = {"startNodeId": startNodeId, "path": path, "tags": tags, "query": query}
        if strategy in needs and not given[needs[strategy]]:
            raise InvalidInput(f"the strategy {strategy!r} needs it", needs[strategy])
        for own in ("related", "content"):
            if given[needs[own]] and strategy != own:
                raise InvalidInput(f"only the strategy {own!r} takes it", needs[own])
        if startNodeId:
            if path or tags or after or before:
                raise InvalidInput("'related' takes no path, tags, after or before", "strategy")
            related = self._related(name, startNodeId, relationshipTypes or [], minStrength)
            return {"memories": list(islice(self._shown(related), maxNodes))}
        filters = Filters(since=after, until=before, path=path, tags=tags or ())
        if query:
            return self._search(name, query, maxNodes, filters)
        page = list_episodes(self._store, name, filters=filters, limit=maxNodes, whole=True)
        return {"memories": [_memory(name, each) for each in page.episodes]}

    def search_memory_content(
        self, query: Query, domain: Domain = None, maxResults: Count = 20
    ) -> Result:
        """Search memories by their words, their meaning and the entities in them, best first."""
        return self._search(self._domain(domain), query, maxResults, Filters())

    def get_memory(self, id: MemoryId, domain: Domain = None) -> Result:
        """One memory in full, with the entities and facts that it gave."""
        name = self._domain(domain)
        shown = show_episode(self._store, name, id)
        return _memory(name, shown) | {
            "content": shown.text,
            "truncated": False,
            "entities": as_data(shown.entities),
            "facts": [brief_fact(fact) for fact in shown.facts],
        }

    def traverse_memories(
        self,
        startNodeId: Start = None,
        maxDepth: Depth = 2,
        relationshipTypes: Types = None,
        minStrength: Strength = 0,
        followDomainPointers: bool = True,
        maxNodes: Count = 50,
        domain: Domain = None,
    ) -> Result:
        """Follow links, both ways, and references into other domains, nearest first.

        It starts from the most recent memory unless told where.
        """
        name = self._domain(domain)
        found = traverse(
            self._store,
            name,
            startNodeId or self._latest(name),
            depth=maxDepth,
            types=relationshipTypes or (),
            min_strength=minStrength,
            within=self._session.reach if followDomainPointers else (),
            limit=maxNodes,
        )
        memories, links = as_data(found.episodes), as_data(found.links)
        return {"memories": memories, "links": links, "truncated": found.truncated}

    def generate_mermaid_graph(
        self,
        startNodeId: Start = None,
        entity: Annotated[str | None, Field(description="A name or id, to draw its facts.")] = None,
        maxDepth: Depth = 2,
        direction: Literal["LR", "RL", "TB", "BT"] = "LR",
        relationshipTypes: Types = None,
        minStrength: Strength = 0,
        domain: Domain = None,
    ) -> str:
        """A Mermaid flowchart of a memory and those linked to it, or of an entity and its facts."""
        name = self._domain(domain)
        if entity and (startNodeId or relationshipTypes or minStrength):
            raise InvalidInput("takes no startNodeId, relationshipTypes or minStrength", "entity")
        if entity:
            picture = entity_profile(self._store, name, entity, depth=maxDepth).mermaid()
        else:
            start, types = startNodeId or self._latest(name), relationshipTypes or ()
            picture = _picture(
                traverse(
                    self._store,
                    name,
                    start,
                    depth=maxDepth,
                    types=types,
                    min_strength=minStrength,
                    within=self._session.reach,
                )
            )
        return picture.replace("flowchart LR", f"flowchart {direction}", 1)

    def _latest(self, domain: str) -> str:
        for each in list_episodes(self._store, domain, limit=1).episodes:
            return each.id
        raise NotFound(f"the domain {domain!r} has no memories")

    def _search(self, domain: str, query: str, limit: int, filters: Filters) -> Result:
        found = search(self._store, domain, query, kind="episode", limit=limit, filters=filters)
        memories = [
            memory | {"score": hit.score, "match": hit.text}
            for hit in found.results
            for memory in self._shown([(domain, hit.id)])
        ]
        return {"memories": memories, "notes": found.notes}

    def _related(
        self, domain: str, start: str, types: list[str], min_strength: float
    ) -> Iterator[tuple[str, str]]:
        linked = traverse(
            self._store,
            domain,
            start,
            types=types,
            min_strength=min_strength,
            within=self._session.reach,
            limit=201,
        ).episodes
        yield from ((each.domain, each.id) for each in linked[1:])
        if types or min_strength:
            return
        # An entity that few memories name says more about them than one that most do.
        sharing: dict[str, float] = {}
        for entity in show_episode(self._store, domain, start).entities[:_MAX_ENTITIES]:
            keys = entity_profile(self._store, domain, entity.id, depth=0, limit=1).episodes
            for key in keys:
                sharing[key] = sharing.get(key, 0) + 1 / len(keys)
        seen = {each.id for each in linked if each.domain == domain}
        ranked = sorted(sharing, key=lambda key: -sharing[key])
        yield from ((domain, key) for key in ranked if key not in seen)

    def _shown(self, places: Iterable[tuple[str, str]]) -> Iterator[Result]:
        for domain, key in places:
            with suppress(NotFound):  # It was forgotten since it was found.
                yield _memory(domain, show_episode(self._store, domain, key))


def _memory(domain: str, episode: EpisodeView) -> Result:
    memory = {"id": episode.id, "domain": domain, "content": episode.text[:_MAX_CONTENT]}
    optional = {name: getattr(episode, name) for name in ("title", "path", "tags", "thread")}
    optional["truncated"] = len(episode.text) > _MAX_CONTENT
    timed = {"timestamp": as_data(episode.occurred_at), "state": episode.state}
    return memory | timed | {name: value for name, value in optional.items() if value}


def _picture(found: Traversal) -> str:
    """Nodes are numbered, as an id may hold anything. A reference into another domain is dotted."""
    nodes = {(each.domain, each.id): f"m{index}" for index, each in enumerate(found.episodes)}
    lines = ["flowchart LR"]
    for each in found.episodes:
        label = mermaid_label(each.title or each.excerpt or each.id)
        lines.append(f'    {nodes[each.domain, each.id]}["{label}"]')
    for step in found.links:
        arrow = "-->" if step.type else "<-.->" if step.bidirectional else "-.->"
        label = mermaid_label(step.type or step.target_domain)
        source, target = nodes[step.source_domain, step.source], (step.target_domain, step.target)
        lines.append(f'    {source} {arrow}|"{label}"| {nodes[target]}')
    return "\n".join(lines)
