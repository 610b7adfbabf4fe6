"""Commands that write one episode: `update` and `record`."""

import json
from typing import Annotated, Any

import typer

from epigraph.cli.common import DomainOption, JsonOption, domain_name, emit, open_store, say
from epigraph.errors import EpigraphError, InvalidInput


def _text(*names: str, help: str) -> Any:
    return typer.Option(*names, help=help, show_default=False)


Title = Annotated[str | None, _text("--title", "-t", help="The title.")]
Tags = Annotated[list[str] | None, _text("--tags", help="All of its tags, between commas.")]
Scope = Annotated[str | None, _text("--scope", "-s", help="The scope: the episode's path.")]
Topic = Annotated[str | None, _text("--topic", help="What a record is about.")]
Context = Annotated[str | None, _text("--context", help="A record's background.")]
Decisions = Annotated[list[str] | None, _text("--decision", help="A decision. Repeat for each.")]
Rationale = Annotated[str | None, _text("--rationale", help="Why it was decided.")]
Source = Annotated[str | None, _text("--source", help="Where a record came from.")]
Metadata = Annotated[
    list[str] | None, _text("--metadata", help="KEY=VALUE, or a JSON object. May be repeated.")
]
OccurredAt = Annotated[str | None, _text("--occurred-at", help="When it happened.")]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Only enqueue.")]


def register(app: typer.Typer) -> None:
    app.command()(update)
    app.command()(record)


def update(
    episode_id: Annotated[str, typer.Option("--id", help="The episode to change.")],
    title: Title = None,
    content: Annotated[str | None, _text("--content", "-c", help="The content.")] = None,
    message: Annotated[int | None, _text("--message", help="A message to edit, from 1.")] = None,
    text: Annotated[str | None, _text("--text", help="That message's new text.")] = None,
    if_version: Annotated[
        int | None, _text("--if-version", help="Refuse if the episode is at another version.")
    ] = None,
    tags: Tags = None,
    scope: Scope = None,
    topic: Topic = None,
    context: Context = None,
    decisions: Decisions = None,
    rationale: Rationale = None,
    source: Source = None,
    metadata: Metadata = None,
    occurred_at: OccurredAt = None,
    no_wait: NoWait = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Correct an episode. Only the fields given change, and an empty value removes one."""
    from epigraph.cli.progress import follow
    from epigraph.curation.update import update as update_episode

    updated = None
    try:
        changes = _fields(
            tags,
            decisions,
            metadata,
            title=title,
            content=content,
            path=scope,
            topic=topic,
            context=context,
            rationale=rationale,
            source=source,
            occurred_at=occurred_at,
        )
        if (message is None) != (text is None):
            raise InvalidInput("give --message and --text together")
        if message is not None:
            changes["message_texts"] = {message: text}
        with open_store() as store:
            name = domain_name(store, domain)
            updated = update_episode(store, name, episode_id, changes, if_version=if_version)
            if not no_wait:
                follow(store, name, episode_ids=[updated.id])
    except EpigraphError as error:
        reason = str(error)
        if updated:
            reason = f"version {updated.version} is stored, but the old facts stay: {error}"
        if as_json:
            emit({"success": False, "id": episode_id, "message": reason})
        raise EpigraphError(reason) from None
    if as_json:
        emit({"success": True, "id": updated.id, "message": updated.message})
    else:
        say(updated.message)


def record(
    topic: Topic = None,
    context: Context = None,
    decisions: Decisions = None,
    rationale: Rationale = None,
    source: Source = None,
    metadata: Metadata = None,
    episode_id: Annotated[str | None, _text("--id", help="Default: a hash of the rest.")] = None,
    title: Title = None,
    tags: Tags = None,
    scope: Scope = None,
    occurred_at: OccurredAt = None,
    no_wait: NoWait = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a structured record. It has a topic, context, decisions and their rationale."""
    from epigraph.cli.progress import follow
    from epigraph.intake.records import add_record

    fields = _fields(
        tags,
        decisions,
        metadata,
        id=episode_id,
        topic=topic,
        context=context,
        rationale=rationale,
        source=source,
        title=title,
        path=scope,
        occurred_at=occurred_at,
    )
    with open_store() as store:
        name = domain_name(store, domain)
        receipt = add_record(store, name, fields)
        if not no_wait and receipt.outcome != "forgotten":
            follow(store, name, episode_ids=[receipt.id])
    if as_json:
        emit({key: getattr(receipt, key) for key in ("id", "version", "outcome", "hash")})
    elif receipt.outcome == "forgotten":
        say(f"Record {receipt.id} was forgotten, and stays so.")
    else:
        say(f"Record {receipt.id}: {receipt.outcome}, version {receipt.version}.")
        say(f"Hash: {receipt.hash}")


def _fields(
    tags: list[str] | None,
    decisions: list[str] | None,
    metadata: list[str] | None,
    **texts: str | None,
) -> dict[str, Any]:
    fields: dict[str, Any] = {name: text for name, text in texts.items() if text is not None}
    if tags:
        written = (tag.strip() for each in tags for tag in each.split(","))
        fields["tags"] = list(dict.fromkeys(filter(None, written)))
    if decisions:
        fields["decisions"] = [each for each in decisions if each.strip()]
    if metadata:
        fields["metadata"] = {
            key: value for each in metadata for key, value in _pairs(each).items()
        }
    return fields


def _pairs(written: str) -> dict[str, Any]:
    if written.lstrip().startswith("{"):
        try:
            return dict(json.loads(written))
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"is not a JSON object ({error})", "metadata") from None
    key, equals, value = written.partition("=")
    if not (key and equals):
        raise InvalidInput(f"write KEY=VALUE or a JSON object, not {written[:60]!r}", "metadata")
    return {key: value or None}
