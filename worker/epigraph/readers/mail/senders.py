"""Who really wrote a mail, which list it came through, and whether a program sent it."""

import re

from epigraph.model.text import fold
from epigraph.readers.mail.headers import Headers
from epigraph.readers.people import Person, addressee

_VIA = re.compile(r"(.+?) \(?via ([^()]+)\)?")
_LIST_ADDRESS = re.compile(r"(?:mailto:|^(?:list )?)([^\s<>?;:]+@[^\s<>?;,]+)")
_NO_REPLY = re.compile(
    r"(?:[^@]*[._+-])?(?:no[._-]?reply|do[._-]?not[._-]?reply|mailer-daemon|postmaster"
    r"|notifications?)(?:[._+-][^@]*)?@",
    re.IGNORECASE,
)
_AWAY = re.compile(r"automatic reply|auto.?reply|out of (?:the )?office", re.IGNORECASE)


def sender_and_recipients(headers: Headers) -> tuple[Person, list[Person]]:
    sender = next(iter(headers.people("From") or headers.people("Sender")), {})
    recipients = [each for each in headers.people("To", "Cc", "Bcc") if "email" in each]
    # A service that sends notifications gives each one a List-Post address of its own.
    is_service = bool(_NO_REPLY.match(_address(sender)))
    mailing_list = "" if is_service else _list_address(headers, sender, recipients)
    author = _author(headers, sender, mailing_list)
    if author:
        recipients = [each for each in recipients if _address(each) != _address(author)]
    elif mailing_list and _address(sender) == mailing_list:
        author = {**sender, "kind": "list"}
    elif sender and (is_service or _is_automated(headers, sender, mailing_list)):
        author = {**sender, "kind": "bot"}
    if mailing_list and mailing_list not in map(_address, recipients):
        recipients.append({"email": mailing_list})
    return author or sender, [
        {**each, "kind": "list"} if _address(each) == mailing_list else each for each in recipients
    ]


def _address(person: Person) -> str:
    return person.get("email", "").lower()


def _list_address(headers: Headers, sender: Person, recipients: list[Person]) -> str:
    for name in ("List-Post", "X-BeenThere", "Mailing-List"):
        if match := _LIST_ADDRESS.search(headers.text(name)[:1000]):
            return match[1].lower()
    # A list's id is usually its address with a dot for the @.
    list_id = headers.text("List-Id").rpartition("<")[2].rstrip(">").lower()
    for address in map(_address, (*recipients, sender)):
        if address and address.replace("@", ".") == list_id:
            return address
    # An archive drops the list's headers, but "Ola via Potters" still writes from potters@.
    via = _VIA.fullmatch(sender.get("name", ""))
    is_named_list = via and fold(via[2]).replace(" ", "-") == _address(sender).partition("@")[0]
    return _address(sender) if is_named_list else ""


def _author(headers: Headers, sender: Person, mailing_list: str) -> Person | None:
    """A list writes "Ola via Potters" from its own address, as Ola's domain forbids it hers."""
    via = _VIA.fullmatch(sender.get("name", ""))
    if not via and not (mailing_list and _address(sender) == mailing_list):
        return None
    name = via[1].strip("\"' ") if via else ""

    def others(*names: str) -> list[Person]:
        taken = ("", mailing_list, _address(sender))
        return [each for each in headers.people(*names) if _address(each) not in taken]

    # Mailman puts the author in Cc where replies go to the list.
    found = others("X-Original-From", "X-Original-Sender", "X-MailFrom") or [
        each for each in others("Reply-To", "Cc") if name and each.get("name") == name
    ]
    if not (via and mailing_list):
        return found[0] if found else None
    # A Reply-To with another name is someone else's, and so is one that was already in To.
    addressed = set(map(_address, headers.people("To")))
    found = found or [
        each
        for each in others("Reply-To")
        if "name" not in each and _address(each) not in addressed
    ]
    return {**addressee(name, name if "@" in name else ""), **next(iter(found), {})}


def _is_automated(headers: Headers, sender: Person, mailing_list: str) -> bool:
    submitted = headers.text("Auto-Submitted").lower()
    # A person's out-of-office reply, or an invitation that a calendar sent for them, is theirs.
    is_away = submitted.startswith("auto-replied") or _AWAY.search(headers.text("Subject"))
    if is_away or headers.text("In-Reply-To"):
        return False
    if submitted.startswith("auto-"):
        return all(_address(each) == _address(sender) for each in headers.people("Sender"))
    precedence = headers.text("Precedence").lower()
    is_bulk = precedence in ("bulk", "junk") or bool(headers.text("List-Unsubscribe"))
    return is_bulk and not mailing_list and precedence != "list"
