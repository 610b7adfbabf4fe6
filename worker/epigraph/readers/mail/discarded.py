"""The marks by which mail programs say that a mail is spam, or was deleted."""

import re

from epigraph.readers.mail.headers import Headers

# Google Takeout writes its own labels in the account's language.
_SPAM = {"spam", "junk", "спам", "迷惑メール", "垃圾邮件", "垃圾郵件", "스팸함"}
_TRASH = {
    *("trash", "bin", "papierkorb", "corbeille", "papelera", "cestino", "lixeira", "lixo"),
    *("prullenbak", "kosz", "papperskorgen", "корзина", "ゴミ箱", "已删除邮件", "휴지통"),
}
# Thunderbird keeps a deleted mail in its file, with one of these bits set, until it compacts it.
_DELETED_BITS = {"X-Mozilla-Status": 0x8, "X-Mozilla-Status2": 0x200000}
_MAILDIR_TRASHED = re.compile(r"[:;!]2,[A-S]*T[U-Za-z]*$")


def discarded_as(headers: Headers, file_name: str) -> str | None:
    """The reason for leaving the mail out, if there is one."""
    written = headers.words("X-Gmail-Labels")
    labels = {label.strip().lower() for label in re.findall(r'"[^"]*"|[^,]+', written)}
    if labels & _SPAM:
        return "spam"
    is_deleted = (
        labels & _TRASH
        or any(_flags(headers.text(name)) & bit for name, bit in _DELETED_BITS.items())
        or re.fullmatch("[AFT]*D[AFT]*", headers.text("X-Status"))
        or _MAILDIR_TRASHED.search(file_name)
    )
    return "deleted" if is_deleted else None


def _flags(written: str) -> int:
    return int(written, 16) if re.fullmatch("[0-9a-fA-F]{1,8}", written) else 0
