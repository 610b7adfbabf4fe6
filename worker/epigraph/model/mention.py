"""An entity as one episode names it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Origin = Literal["speaker", "recipient", "supplied", "extracted"]

# Types that only headers give: a mailing list or a chat's channel, and an automated sender.
CHANNEL_TYPE = "Channel"
BOT_TYPE = "Bot"

Role = Literal["unnamed", "named", "former", "rival"]
# Begins the scope of a description that holds within one episode.
THIS_EPISODE = "episode:"


class Description(NamedTuple):
    """What a mention is to its owner, as in "Ana Holt's daughter".

    The mention is the `unnamed` daughter, a `named` one, or a `former` one; or it is a `rival`,
    which shows that there are several.
    """

    # The owner's slot. None if the episode does not say whose it is.
    owner: int | None
    noun: str
    role: Role
    # Empty if the noun means the same one in every conversation, which "friend" does not.
    scope: str = ""


VoteKind = Literal["user", "type", "place", "address"]


class Vote(NamedTuple):
    """What a mention says on a question that several episodes settle together.

    The questions are the name of a channel's `user`, the `type` of a name in a thread, the base
    form of a `place`'s name, and whether an `address` is a mailing list's.
    """

    kind: VoteKind
    # A hash, equal for the mentions that vote on one question.
    topic: str
    value: str


@dataclass(slots=True)
class Mention:
    """One entity as one episode names it. `name` is empty for a bare email, phone or handle."""

    slot: int
    name: str
    type: str
    origin: Origin
    key: str | None = None
    # Identifiers that the producer gave, by kind, as written.
    given: dict[str, str] = field(default_factory=dict)
    count: int = 0
    descriptions: list[Description] = field(default_factory=list)
    vote: Vote | None = None

    @property
    def unnamed(self) -> Description | None:
        """All that says who it is, if it has no name of its own."""
        return next((each for each in self.descriptions if each.role == "unnamed"), None)

    @property
    def noun(self) -> str | None:
        return self.unnamed.noun if self.unnamed else None

    @property
    def label(self) -> str:
        return self.name or next(iter(self.given.values()), "")

    @property
    def is_user(self) -> bool:
        """It is a chat's role `user`, with nothing else to say who that is."""
        return self.vote is not None and self.vote.kind == "user"


def mention_row(mention: Mention, domain_id: int) -> dict[str, Any]:
    """The columns that `resolve` stores of it."""
    vote = mention.vote
    return {
        "slot": mention.slot,
        "name": mention.name,
        "type": mention.type,
        "origin": mention.origin,
        "key": mention.key,
        "given": mention.given,
        "count": max(mention.count, 1),
        "descriptions": mention.descriptions or None,
        "vote_key": f"{domain_id}:{vote.kind}:{vote.topic}" if vote else None,
        "vote": vote.value if vote else None,
    }


def stored_vote(key: str, value: str) -> Vote:
    """The inverse of what `mention_row` makes of a vote."""
    parts: list[Any] = key.split(":")
    return Vote(parts[1], parts[2], value)
