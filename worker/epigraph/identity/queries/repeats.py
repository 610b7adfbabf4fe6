"""Finding the known reference that a new one repeats."""

from collections.abc import Collection, Mapping

from epigraph.storage.database import Transaction

_IS_UNDISPUTED = """(SELECT true FROM epigraph.decision_references
        WHERE reference_id = {0}.id LIMIT 1) IS NULL
    AND (SELECT true FROM epigraph.episode_entity_mentions
        WHERE reference_id = {0}.id AND told_apart LIMIT 1) IS NULL"""
_HAS_OWN_SPEAKER = """(SELECT true FROM epigraph.entity_references
    WHERE domain_id = new.domain_id AND speaker = {0}.speaker AND id <> {0}.id LIMIT 1) IS NULL"""


def originals(
    tx: Transaction, name_keys: Mapping[int, int], excluded: Collection[int]
) -> dict[int, int]:
    """By new reference, a live one that differs from it in channel alone.

    No decision or episode sets either apart from anyone, and no speaker ties either to a third.
    The original's fingerprint is the lesser, since a cluster's least fingerprint breaks ties. Of
    n repeats, one has the least so far and no original, so loading its block costs little overall.
    """
    found = tx.mapping(
        f"""SELECT new.id, (
            SELECT reference_id FROM epigraph.reference_keys WHERE key = given.key AND (
                SELECT CASE WHEN
                    (old.type, old.resolved_type, old.name, old.identifiers, old.births)
                        = (new.type, new.type, new.name, new.identifiers, new.births)
                    AND old.fingerprint < new.fingerprint AND old.id <> ALL(%(excluded)s::bigint[])
                    AND old.single IS NULL AND old.unnamed IS NULL AND old.channel IS NOT NULL
                    AND (old.speaker IS NULL) = (new.speaker IS NULL)
                THEN {_IS_UNDISPUTED.format("old")} AND (old.speaker = new.speaker
                    OR {_HAS_OWN_SPEAKER.format("old")} AND {_HAS_OWN_SPEAKER.format("new")}) END
                FROM epigraph.entity_references old WHERE old.id = reference_id)
            ORDER BY reference_id DESC LIMIT 1)
        FROM unnest(%(ids)s::bigint[], %(keys)s::bigint[]) given (id, key)
        JOIN epigraph.entity_references new ON new.id = given.id
        WHERE new.id = ANY(%(ids)s::bigint[]) AND {_IS_UNDISPUTED.format("new")}""",
        ids=list(name_keys),
        keys=list(name_keys.values()),
        excluded=set(excluded),
    )
    return {new: old for new, old in found.items() if old}


def in_channels(tx: Transaction, channels: set[tuple[int, str]], limit: int) -> list[int]:
    """Up to `limit` references of each channel, which is given with its domain's id."""
    return tx.column(
        """SELECT r.id
        FROM unnest(%(domains)s::integer[], %(channels)s::text[]) given (domain_id, channel),
        LATERAL (
            SELECT id FROM epigraph.entity_references
            WHERE domain_id = given.domain_id AND channel IS NOT NULL
                AND md5(channel) = md5(given.channel) LIMIT %(limit)s) r""",
        domains=[domain_id for domain_id, _ in channels],
        channels=[channel for _, channel in channels],
        limit=limit,
    )
