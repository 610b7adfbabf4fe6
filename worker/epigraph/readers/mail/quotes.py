"""Tells a mail's own words from those that it quotes or forwards."""

import re
from dataclasses import dataclass

_MAX_INTRODUCTION = 300
_HEADER_LINES = 12
# Below this many lines of the sender's own, only `>` marks a quote: the search is slow.
_SEARCHED_LINES = 2000
_DATE_OR_ADDRESS = re.compile(r"\d:\d\d|\d{4}|\d[./-]\d|\S@\S")
_FORWARD_MARK = re.compile(
    r"forwarded message|weitergeleitete|réexpédié|transféré|reenviado|doorgestuurd|inoltrato",
    re.IGNORECASE,
)
# Words for "wrote", and for "From" and "Sent", in forms that quotequail lacks.
_WROTE = re.compile(r"(?:wrote|writes|ha scritto|a écrit|schrieb|napisał\S*|写道|작성)\s?[:：]$")
_FIRST_HEADER = re.compile(r"\*?[^\W\d][\w ]{1,8}[:：]")
_OTHER_HEADERS = re.compile(
    r"(?:Da|Od|Fra|От|发件人|差出人)[:：].*\n(?:Inviato|Wysłano|Sendt|Отправлено|发送时间|送信日時)[:：]"
)


@dataclass(frozen=True, slots=True)
class Body:
    own: str
    quoted: str
    is_forward: bool
    cites_a_writer: bool


def split_quoted(text: str) -> Body:
    """Answers between quoted lines are kept. After a header with no `>` below it, none are."""
    lines = [line.rstrip() for line in text.split("\n")]
    own: list[str] = []
    quoted: list[str] = []
    is_forward = cites_a_writer = False
    index = 0
    while index < len(lines):
        line = lines[index]
        if _is_quoted(line):
            quoted.append(line.lstrip("> "))
        elif len(own) > _SEARCHED_LINES:
            own.append(line)
        elif count := _introduction_length(lines, index):
            is_forward |= bool(_FORWARD_MARK.search(line))
            cites_a_writer = True
            if not _is_quoted(_next_words(lines, index + count)):
                quoted += lines[index:]
                break
            quoted += lines[index : index + count]
            index += count - 1
        elif _starts_copied_headers(lines, index):
            quoted += lines[index:]
            break
        else:
            own.append(line)
        index += 1
    return Body(_joined(own).rstrip("_\n"), _joined(quoted), is_forward, cites_a_writer)


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _next_words(lines: list[str], index: int) -> str:
    return next(filter(None, lines[index : index + 5]), "")


def _introduction_length(lines: list[str], index: int) -> int:
    """How many lines, from this one, say "On Monday, Dana wrote:" or "Original Message"."""
    line = lines[index].strip()
    if _is_known_introduction(line):
        return 1
    second = lines[index + 1] if line and index + 1 < len(lines) else ""
    if not _is_quoted(second) and _is_wrapped_introduction(line, second):
        return 2
    # In any language: a line with a date or an address that ends in a colon, above quoted lines.
    is_dated = line.endswith((":", "：")) and _DATE_OR_ADDRESS.search(line)
    says_wrote = _WROTE.search(line[-20:])
    if len(line) > _MAX_INTRODUCTION or not (is_dated or says_wrote):
        return 0
    return int(_is_quoted(_next_words(lines, index + 1)) or bool(says_wrote and "@" in line))


def _is_wrapped_introduction(first: str, second: str) -> bool:
    is_sentence = first.endswith((".", "!", "?"))
    return (
        bool(second)
        and not is_sentence
        and not _is_known_introduction(second)
        and _is_known_introduction(f"{first} {second}")
    )


def _is_known_introduction(line: str) -> bool:
    import quotequail

    line = line.replace("\xa0", " ").replace("\u202f", " ")
    if len(line) > _MAX_INTRODUCTION or not line.endswith((":", "---")):
        return False
    # "On the whiteboard she wrote:" introduces no mail.
    if line.endswith(":") and not (re.search(r"[\d@,]", line) or _FORWARD_MARK.search(line)):
        return False
    is_rule = line.startswith("---") and _FORWARD_MARK.search(line)
    return bool(is_rule) or len(quotequail.quote(line)) > 1


def _starts_copied_headers(lines: list[str], index: int) -> bool:
    """Outlook copies From, Sent and Subject above a mail, and does not mark its lines."""
    import quotequail

    if not _FIRST_HEADER.match(lines[index]):
        return False
    window = [line[:_MAX_INTRODUCTION] for line in lines[index : index + _HEADER_LINES]]
    text = "\n".join(window).replace("\xa0", " ")
    if _OTHER_HEADERS.match(text):
        return True
    # The first line alone must be From, or a line such as "Note: ..." above it would be lost.
    start = quotequail.unwrap(f"{text.partition(chr(10))[0]}\nSubject: -") or {}
    if "from" not in start:
        return False
    found = quotequail.unwrap(text) or {}
    # A ticket has From, To and Date too, but no subject and no address.
    return "text_top" not in found and ("subject" in found or "@" in found.get("from", ""))
