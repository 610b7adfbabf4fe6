"""Finds the entity of a domain's owner."""

from epigraph.identity.lookup import find_entities
from epigraph.identity.queries.promotion_votes import users
from epigraph.identity.rules.owner import parse_owner
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

# With no owner set, a domain whose `user` speaks in more channels than this has no owner.
_MAX_USERS = 200


def owner_entity(tx: Transaction, domain: Domain) -> int | None:
    """The one person whom the role `user` stands for, or else the one whom the setting names.

    None if there is no such entity yet, or if there are several.
    """
    setting = domain.settings.owner
    found = users(tx, domain.id, 1 if setting else _MAX_USERS + 1)
    if setting and not found:
        owner = parse_owner(setting)
        by_email = find_entities(tx, domain, owner.given.get("email", ""))
        found = by_email or find_entities(tx, domain, owner.name)
    return found[0] if len(set(found)) == 1 and len(found) <= _MAX_USERS else None
