"""Records a command's extractor and embedder with the text that it queues.

With the embedded servers, every command brings its own settings and workers. Without this record,
another command's worker could send the text to a model server that this one never named.
"""

from functools import lru_cache

from epigraph.extraction.choice import extractor_for
from epigraph.providers.choice import embedder_for
from epigraph.settings import Settings
from epigraph.storage import domains, ledger, model_choices
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.model_choices import NO_EMBEDDER, Models
from epigraph.storage.store import Store


@lru_cache(maxsize=8)
def own_models(settings: Settings) -> Models:
    embedder = embedder_for(settings)
    return Models(extractor_for(settings).name, embedder.name if embedder else NO_EMBEDDER)


def open_domain(store: Store, tx: Transaction, name: str) -> Domain:
    """Makes the domain if it is new. Call it in the transaction that queues episodes, first."""
    domain = domains.ensure(tx, name)
    if not store.settings.is_embedded:
        return domain
    own = own_models(store.settings)
    if model_choices.chosen(tx, domain.id) == own:
        return domain
    model_choices.choose_first(tx, domain.id, own)
    earlier = model_choices.chosen(tx, domain.id, lock=True)
    if earlier is None or earlier == own:
        return domain
    # A mistyped model must not stick, so a later command replaces the choice. It does not while
    # the earlier one is at work, nor if text that was to stay here would go to a server.
    states = ledger.unfinished_states(tx, domain.id)
    if "running" not in states:
        allowed = (
            None if states and _is_remote(new) and not _is_remote(old) else new
            for old, new in zip(earlier, own, strict=True)
        )
        model_choices.replace(tx, domain.id, Models(*allowed))
    return domain


def _is_remote(model: str | None) -> bool:
    return str(model).startswith("openai:")


def describe_models(store: Store, name: str) -> str:
    """The models that will read what is queued in the domain."""
    with store.transaction() as tx:
        recorded = model_choices.in_force(tx, domains.find_or_empty(tx, name).id)
    extractor, embedder = (
        own if used in (None, own) else f"{used} (the domain's own; this command has {own})"
        for used, own in zip(recorded, own_models(store.settings), strict=True)
    )
    return f"Extractor: {extractor}. Embedder: {embedder}."
