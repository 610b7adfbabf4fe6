"""The formats that can be read. To add one, add its row here and its name in options.py."""

from collections.abc import Callable
from dataclasses import dataclass

from epigraph.readers import json_episodes, notes
from epigraph.readers.chat import slack, whatsapp
from epigraph.readers.chat.chatgpt import CHATGPT
from epigraph.readers.chat.claude import CLAUDE
from epigraph.readers.contacts import vcards
from epigraph.readers.mail import mailboxes
from epigraph.readers.options import ReadOptions
from epigraph.readers.results import Results
from epigraph.readers.source import Folder, Source
from epigraph.readers.tables import episodes as table_episodes


@dataclass(frozen=True)
class FolderReader:
    """Reads a folder whose files make sense only together."""

    recognises: Callable[[Folder], bool]
    read: Callable[[Folder, ReadOptions], Results]


@dataclass(frozen=True)
class Format:
    """`read` yields a Problem for a bad record, and raises InvalidInput to give up on the file."""

    name: str
    recognises: Callable[[Source, ReadOptions], bool]
    read: Callable[[Source, ReadOptions], Results]
    folder: FolderReader | None = None


TEXT = Format("text", notes.is_note, notes.read_note)

# The first that recognises a file reads it, so a special kind of JSON goes above plain JSON.
FORMATS = (
    Format(
        "slack",
        slack.is_day_file,
        slack.read_day_file,
        FolderReader(slack.is_export, slack.read_export),
    ),
    *(
        Format(
            each.name,
            each.is_conversations,
            each.read_conversations,
            FolderReader(each.is_export, each.read_export),
        )
        for each in (CHATGPT, CLAUDE)
    ),
    Format("vcard", vcards.is_vcard, vcards.read_vcards),
    Format("jsonl", json_episodes.is_jsonl, json_episodes.read_jsonl),
    Format("json", json_episodes.is_json, json_episodes.read_json),
    Format("mbox", mailboxes.is_mbox, mailboxes.read_mbox),
    Format("eml", mailboxes.is_eml, mailboxes.read_eml),
    Format("whatsapp", whatsapp.is_whatsapp, whatsapp.read_whatsapp),
    Format("csv", table_episodes.is_table, table_episodes.read_table),
    TEXT,
)
BY_NAME = {each.name: each for each in FORMATS}
BY_NAME |= {"tsv": BY_NAME["csv"], "markdown": TEXT}
