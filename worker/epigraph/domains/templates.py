"""Templates: the settings that a new domain starts with, chosen by how its name begins."""

from collections.abc import Mapping
from typing import Any

from epigraph.domains import queries
from epigraph.domains.results import Template
from epigraph.errors import InvalidInput
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.validation import validate
from epigraph.storage.store import Store

_MAX_PREFIX_LENGTH = 100


def list_templates(store: Store) -> list[Template]:
    with store.transaction(snapshot=True) as tx:
        return [Template(*each) for each in queries.templates(tx).items()]


def set_template(store: Store, settings: Mapping[str, Any], prefix: str = "") -> Template:
    """Domains that exist keep their settings. Empty `settings` remove the template."""
    if len(prefix) > _MAX_PREFIX_LENGTH or not prefix.isprintable():
        raise InvalidInput(f"use at most {_MAX_PREFIX_LENGTH} printable characters", "prefix")
    checked = validate(DomainSettings, dict(settings))
    template = Template(prefix, checked.model_dump(mode="json", exclude_unset=True))
    with store.transaction() as tx:
        queries.store_template(tx, prefix, template.settings)
    return template
