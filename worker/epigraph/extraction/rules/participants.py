"""Tells people from the mailing lists and programs among senders and recipients."""

import re

from epigraph.model.episode import Speaker
from epigraph.model.mention import BOT_TYPE, CHANNEL_TYPE

USER_ROLES = {"user", "human"}
# A chat API's roles are no one, until something is said of them.
ROLES = {*USER_ROLES, "assistant", "system", "developer", "tool", "function", "model"}

_LIST_ADDRESS = re.compile(
    r"[^@]+@(?:(?:lists?|listserv|mailman)\.[^.]+\..+|googlegroups\.com|(?:.+\.)?groups\.io)"
    r"|[^@]+-(?:list|discuss|announce|users|devel)@.+"
)
# An address such as 1234+login@users.noreply.github.com is a person's, and must not match.
_BOT_ADDRESS = re.compile(
    r"(?:[^@]*(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|\[bot\])[^@]*|(?:[^@]+[-_.])?(?:mailer-daemon"
    r"|postmaster|notifications?|notify|alerts?|newsletters?|bounces?)(?:\+[^@]*)?)@.+"
    r"|[^@]+@(?:no-?)?reply\..+"
)
# These send in the name of whoever caused the notice.
_RELAY_ADDRESS = re.compile(r"notifications?@.+|comments-noreply@.+")
_BOT_NAME = re.compile(r".+\[bot\]|slackbot|mail delivery (?:sub)?system")


def type_of(speaker: Speaker) -> str:
    address = (speaker.email or "").lower()
    if speaker.kind == "list":
        return CHANNEL_TYPE
    is_bot = _BOT_ADDRESS.fullmatch(address) or _BOT_NAME.fullmatch((speaker.name or "").lower())
    if speaker.kind == "bot" or is_bot:
        return BOT_TYPE
    return CHANNEL_TYPE if _LIST_ADDRESS.fullmatch(address) else "Person"


def name_of(speaker: Speaker) -> str:
    """Empty where the name is only an identifier again, or is not the address's own."""
    if speaker.name is None or speaker.name in (speaker.email, speaker.phone, speaker.handle):
        return ""
    is_list = speaker.email and type_of(speaker) == CHANNEL_TYPE
    is_relay = _RELAY_ADDRESS.fullmatch((speaker.email or "").lower())
    return "" if is_list or is_relay else speaker.name


def is_role(speaker: Speaker) -> bool:
    return (speaker.label or "").lower() in ROLES
