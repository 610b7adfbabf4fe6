"""Creating, listing, describing, selecting and deleting domains."""

from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from epigraph.domains import queries, settings
from epigraph.domains.results import DeletedDomain, DomainView
from epigraph.errors import Conflict, InvalidInput, Misconfigured
from epigraph.model.links import checked_extra
from epigraph.model.text import clean, digest
from epigraph.storage import audit, domains, episodes
from epigraph.storage.database import Transaction
from epigraph.storage.domains import DEFAULT_DOMAIN, Domain
from epigraph.storage.store import Store

MAX_PAGE = 10_000
_MAX_DESCRIPTION = 10_000


def create_domain(
    store: Store,
    domain: str,
    description: str = "",
    *,
    exist_ok: bool = False,
    created_at: datetime | None = None,
    extra: Mapping[str, Any] | None = None,
    **policy: Any,
) -> DomainView:
    """`policy` is any of its settings. With `exist_ok`, an existing domain takes what is given."""
    with store.transaction() as tx:
        is_new = domains.create(tx, domain, created_at)
        if not is_new and not exist_ok:
            raise Conflict(f"there is a domain {domain!r} already")
        _change(tx, domains.require(tx, domain), description or None, extra, policy)
    return describe_domain(store, domain)


def change_domain(
    store: Store,
    domain: str,
    description: str | None = None,
    *,
    extra: Mapping[str, Any] | None = None,
    **policy: Any,
) -> DomainView:
    """Changes only what is given. `policy` is any of its settings; None turns a limit off."""
    if description is None and extra is None and not policy:
        raise InvalidInput("nothing to change: give a description or a setting")
    with store.transaction() as tx:
        _change(tx, domains.require(tx, domain), description, extra, policy)
    if policy:
        store.broker.wake("extract", "resolve")
    return describe_domain(store, domain)


def _change(
    tx: Transaction,
    domain: Domain,
    description: str | None,
    extra: Mapping[str, Any] | None,
    policy: Mapping[str, Any],
) -> None:
    if description is not None and len(description) > _MAX_DESCRIPTION:
        raise InvalidInput(f"is over {_MAX_DESCRIPTION:,} characters", "description")
    settings.apply(tx, domains.lock(tx, domain.id), policy)
    description = description and clean(description)
    extra = None if extra is None else checked_extra(extra)
    if queries.update_domain(tx, domain.id, description, extra):
        audit.record(tx, domain, "configure")


def list_domains(
    store: Store,
    *,
    after: str | None = None,
    limit: int | None = None,
    among: Collection[str] | None = None,
) -> list[DomainView]:
    """By name. For the next page, pass the last name of this one as `after`."""
    if limit is not None and not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"must be from 1 to {MAX_PAGE:,}", "limit")
    with store.transaction(snapshot=True) as tx:
        return _views(store, tx, queries.page_of_domains(tx, among, clean(after or ""), limit))


def describe_domain(store: Store, domain: str) -> DomainView:
    with store.transaction(snapshot=True) as tx:
        return _views(store, tx, queries.page_of_domains(tx, [domains.require(tx, domain).name]))[0]


def _views(store: Store, tx: Transaction, rows: list[queries.DomainRow]) -> list[DomainView]:
    selected = selected_domain(store) or DEFAULT_DOMAIN
    found = domains.by_ids(tx, [row.id for row in rows])
    return [
        DomainView(
            row.name,
            row.description,
            row.created_at,
            row.episodes,
            row.name == selected,
            found[row.id].settings.model_dump(mode="json"),
            row.extra,
        )
        for row in rows
    ]


def delete_domain(
    store: Store, domain: str, *, confirm: bool = False, actor: str | None = None
) -> DeletedDomain:
    """Erases the domain with all that it holds, and the references that lead into it."""
    with store.transaction(lock_seconds=None) as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        if not confirm:
            raise Conflict(
                f"deleting {domain!r} erases its {episodes.count(tx, found.id):,} episode(s) "
                "for good, and needs confirming"
            )
        erased = queries.delete_domain(tx, found)
        audit.record(tx, found, "delete-domain", actor=actor, episodes=erased)
    if selected_domain(store) == domain:
        _selection_file(store).unlink(missing_ok=True)
    return DeletedDomain(domain, erased)


def select_domain(store: Store, domain: str) -> DomainView:
    """Remembers it as the domain to use when none is named."""
    if domain == DEFAULT_DOMAIN:
        with store.transaction() as tx:
            domains.ensure(tx, domain)
    describe_domain(store, domain)
    file = _selection_file(store)
    draft = file.with_suffix(f".{uuid4().hex}")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_text(f"{domain}\n", encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise Misconfigured(f"cannot write {file}: {error.strerror}") from None
    return describe_domain(store, domain)


def selected_domain(store: Store) -> str | None:
    file = _selection_file(store)
    try:
        return file.read_text(encoding="utf-8", errors="replace").strip() or None
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        # A service's user often has no home that it can enter, and so has selected nothing.
        return None


def _selection_file(store: Store) -> Path:
    """In the user's home: kept in a shared database, it would redirect everyone else's writes."""
    if store.settings.is_embedded:
        return store.settings.home / "selected-domain"
    url = store.database.engine.url
    address = digest([url.host, url.query.get("host"), url.port, url.database])
    return store.settings.home / f"selected-domain-{address[:8]}"
