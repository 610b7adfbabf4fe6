"""Errors that users are meant to read: each message names its cause in one line."""


class EpigraphError(Exception):
    """Base of every error that Epigraph raises on purpose."""


class InvalidInput(EpigraphError):
    """Input was refused, and nothing was changed."""

    def __init__(self, reason: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {reason}" if field else reason)
        self.reason = reason
        self.field = field


class NotFound(EpigraphError):
    """No such domain, episode, entity or candidate."""


class Conflict(EpigraphError):
    """The request is well formed, but the stored state does not allow it."""


class Misconfigured(EpigraphError):
    """A setting is missing or wrong, or the schema does not match this release."""


class Unavailable(EpigraphError):
    """A server or a download could not be reached. Trying again may help."""


class Busy(Unavailable):
    """A lock, such as a domain's, was held by someone else for too long."""


class CursorExpired(Conflict):
    """The change feed no longer holds all that came after this cursor."""
