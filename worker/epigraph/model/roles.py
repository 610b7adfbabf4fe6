"""The role of a message in a chat with an assistant."""

from typing import Literal

# "user" is any person, and any text that is no chat. A "notice" is a footer or a preview.
Role = Literal["user", "assistant", "system", "tool", "notice"]
# Messages of the other roles can be searched, but are no evidence.
SPOKEN_ROLES = ("user", "assistant")

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "model", "ai"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
    "notice": "notice",
}


def role_of(label: str | None, written: object = None) -> Role:
    """The role that was `written`, or else the one that the speaker's label names."""
    if isinstance(written, str) and (role := _ROLES.get(written.strip().lower())):
        return role
    # "Developer" in a transcript and "Ai" are people.
    if label in ("Assistant", "System", "AI", "ASSISTANT", "SYSTEM"):
        label = label.lower()
    return _ROLES.get(label or "", "user")
