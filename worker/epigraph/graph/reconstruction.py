"""Computes a domain's whole projection again, trusting none of it but the ids."""

from epigraph.graph import decisions, publication, sweeps
from epigraph.identity import promotion, references
from epigraph.storage import backlog
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

_EPISODES_PER_STEP = 1000
_OF_DOMAIN = "episode_id IN (SELECT id FROM epigraph.episodes WHERE domain_id = %(domain)s)"
_WELL_FORMED_PAIR = r"'^[0-9]{1,18}\|[^|]+\|([0-9]{1,18}|=[^|]+)$'"


def rebuild(tx: Transaction, domain: Domain) -> None:
    """The caller holds the domain's lock."""
    change = Change(tx, domain, is_thorough=True, postpones=False)

    def every(column: str, table: str) -> set[int]:
        query = f"SELECT {column} FROM epigraph.{table} WHERE domain_id = %(domain)s"
        return set(tx.column(query, domain=domain.id))

    change.repointed = every("id", "episodes")
    episodes = sorted(change.repointed)
    for start in range(0, len(episodes), _EPISODES_PER_STEP):
        repointed = promotion.promote_again(change, episodes[start : start + _EPISODES_PER_STEP])
        # References change with the domain's region, and reviewers' decisions must survive that.
        decisions.carry(tx, repointed)
    change.references = every("id", "entity_references")
    change.entities = every("id", "entities")
    change.collision_keys = every("key", "crowded_keys")
    change.pairs = _stored_pairs(tx, domain)
    publication.recompute(change)
    references.delete_unmentioned(tx, change.references)
    everyone = "SELECT id FROM epigraph.entities WHERE domain_id = %(domain)s"
    backlog.add_selected(tx, domain.id, "collision", everyone)
    sweeps.settle(tx, domain)


def _stored_pairs(tx: Transaction, domain: Domain) -> set[str]:
    """Those of facts and of assertions, since either may lack the other."""
    tx.run(
        f"""DELETE FROM epigraph.relationships
        WHERE domain_id = %(domain)s AND pair !~ {_WELL_FORMED_PAIR}""",
        domain=domain.id,
    )
    tx.run(
        f"""UPDATE epigraph.episode_relationship_mentions SET pair = NULL
        WHERE {_OF_DOMAIN} AND pair !~ {_WELL_FORMED_PAIR}""",
        domain=domain.id,
    )
    return set(
        tx.column(
            f"""SELECT pair FROM epigraph.relationships WHERE domain_id = %(domain)s
            UNION SELECT pair FROM epigraph.episode_relationship_mentions
            WHERE {_OF_DOMAIN} AND pair IS NOT NULL""",
            domain=domain.id,
        )
    )
