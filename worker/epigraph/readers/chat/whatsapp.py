"""WhatsApp's "Export chat", from Android and from iOS."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from epigraph.errors import InvalidInput
from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers.chat.conversations import Said, episodes, fingerprint
from epigraph.readers.keys import key_of, wall_clock
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import person
from epigraph.readers.results import Omission, Problem, Results
from epigraph.readers.source import TOO_LARGE, Source
from epigraph.readers.text import refuse_bad_bytes
from epigraph.readers.times import NUMERIC_DATE, Calendar

# Marks of direction. Joiners are not among them: emoji and Persian are spelt with those.
_INVISIBLE = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_APP_MARK = "\u200e"

_DATE = rf"(?P<date>{NUMERIC_DATE}|\d{{4}}[年년]\s?\d\d?[月월]\s?\d\d?[日일])"
# Bulgarian, Russian, Ukrainian and others write a letter for "year" after the date.
_YEAR_WORD = r"(?:\s?(?:г|р|ж|год|gada|m|r)\.)?"
_WORDS = r"(?:[^\d\[\]:–-]|(?<=\w)-(?=[^\W\d])){0,20}?"
_CLOCK = r"\d\d?(?:[:.]\d\d(?:[:.]\d\d)?|\s?h\s?\d\d(?:\smin\s\d\d\ss)?)"
_TIME = rf"(?P<time>{_WORDS}{_CLOCK}{_WORDS})"
_STAMPS = (rf"{_DATE}{_YEAR_WORD}[,،]?\s{_TIME}", rf"{_TIME},?\s{_DATE}{_YEAR_WORD}")
# A line of a chat whose stamp is in a form that is not known here.
_UNKNOWN_STAMP = re.compile(
    rf"\[?\D{{0,4}}{NUMERIC_DATE}[^\]\n]{{0,30}}?\d[^\]\n]{{0,30}}?(?:\]| -) .+?: "
)
# WhatsApp began in 2009, which is 2552 in Thailand. No chat has these years by another calendar.
_THAI_YEAR = re.compile(r"(?<=/)(?:5[2-9]|[6-8]\d)$")
# A file keeps to one of these, so a chat that was pasted into a message in another stays text.
_STYLES = tuple(
    re.compile(style.format(stamp))
    for style in (r"\[{}\]\s", r"{}\s[-–]\s", r"{}:\s")
    for stamp in _STAMPS
)
_SPEAKER = re.compile(r"(.{1,100}?):(?:\s|$)")
_QUOTES = re.compile('["“”„«»「」]')
_CHAT_NAME = re.compile(
    r"(?:(?:chat de|chat|conversa do|conversa no|discussion|czat) )?whatsapp(?:[ -]chat)? "
    r"(?:-|with|mit|met|con|com|avec|med|z|dengan) (.+?)(?: ?\(\d+\))?(?:\.txt|\.zip)?",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"<(?:[^<>/=]+ [^<>/=]+|[^<>\x00-\x7f]+)>|\S+-WA\d+\.\w+ \([^()]+\)|null"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|Missed (?:voice|video) call\.?"
)
_DELETED = re.compile(
    r"(?:This message was deleted|You deleted this message"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Se eliminó este mensaje"
    r"|Eliminaste este mensaje|Ce message a été supprimé|Vous avez supprimé ce message"
    r"|Mensagem apagada|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?"
)
_EDITED = re.compile(
    r" <(?:This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje"
    r"|Ce message a été modifié|Mensagem editada|Questo messaggio è stato modificato"
    r"|Dit bericht is bewerkt)\.?>$"
)
_YOU = ("You", "Du", "Vous", "Você", "Je", "Hai", "Has", "Вы")
_TITLE_LINES = 3


@dataclass(slots=True)
class _Entry:
    """A stamped line and the lines that follow it. `lines` keep their invisible marks."""

    line: int
    stamp: str
    lines: list[str]
    is_ios: bool
    has_attachment: bool
    length: int = 0


def is_whatsapp(source: Source, options: ReadOptions) -> bool:
    lines = [_visible(line) for line in source.head.split("\n") if line.strip()]
    style = next(filter(None, map(_style_of, lines[: _TITLE_LINES + 1])), None)
    if source.suffix in (".md", ".markdown", ".log"):
        return False
    if style is None:
        # It is refused with its cause, and does not become one undated note.
        is_named = (
            source.suffix == ".txt" and _chat_name(source) and re.search(r"\d", source.head[:40])
        )
        unknown = sum(bool(_UNKNOWN_STAMP.match(line[:300])) for line in lines[:10])
        return bool(is_named) or (unknown > max(len(lines[:10]) // 2, 1) and _is_plain(source))
    stamped = [line[match.end() :] for line in lines if (match := style.match(line))]
    spoken = sum(bool(_speaker_in(line)) for line in stamped)
    # A diary has stamped lines too, and they would be dropped as the app's own.
    return spoken * 2 >= len(stamped) or bool(_chat_name(source)) or "end-to-end" in stamped[0]


def _is_plain(source: Source) -> bool:
    """A table's rows can start with a date too, but its first line is a header."""
    return source.suffix in (".txt", "") and bool(re.search(r"\d", source.head[:8]))


def read_whatsapp(source: Source, options: ReadOptions) -> Results:
    def stamps() -> Iterator[tuple[int, str]]:
        return ((entry.line, entry.stamp) for entry in _entries(source))

    first_line, _ = next(stamps(), (0, ""))
    if not first_line:
        raise InvalidInput(
            "has no line like `04/03/2024, 10:00 - Dana: text`: the date and time in "
            f"{source.head[:40].partition(chr(10))[0]!r} cannot be read. Export the chat with "
            "the phone in another language, or pass --format text to keep it as one note"
        )
    calendar = Calendar(options, lambda: (stamp for _, stamp in stamps()), in_sequence=True)
    if ambiguity := calendar.ambiguity(source.name, stamps()):
        yield ambiguity
        return
    above = islice(source.lines(), first_line - 1)
    yield Omission("lines_above_chat", sum(bool(line and line.strip()) for line in above))
    spoken = (each for each in _messages(source, calendar) if isinstance(each, Said))
    name = _chat_name(source) or fingerprint(spoken)
    channel = options.channel or f"whatsapp:{name}"
    yield from episodes(f"whatsapp:{key_of(name)[:12]}", _messages(source, calendar), channel)


def _chat_name(source: Source) -> str | None:
    """Android puts it in the file's name; iOS in that of the zip around `_chat.txt`."""
    if source.location is None:
        return None
    is_ios = source.location.name == "_chat.txt"
    name = source.location.parent.name if is_ios else source.location.name
    match = _CHAT_NAME.fullmatch(" ".join(_visible(name).split()))
    return match[1][:200] if match else None


def _visible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def _style_of(line: str) -> re.Pattern[str] | None:
    return next((style for style in _STYLES if style.match(line.lstrip())), None)


def _entries(source: Source) -> Iterator[_Entry]:
    style = entry = None
    for number, line in enumerate(source.lines(), 1):
        visible = _visible(line or "").lstrip()
        style = style or _style_of(visible)
        if style and (match := style.match(visible)):
            if entry:
                yield entry
            day = match["date"]
            if not re.match(r"\d{4}", day):
                day = _THAI_YEAR.sub(r"25\g<0>", day)
            stamp = f"{day} {match['time']}"
            entry = _Entry(number, stamp, [], visible[0] == "[", (line or "")[0] == _APP_MARK)
            line = _after(line or "", match.end())
        if entry:
            entry.length += MAX_EPISODE_BYTES + 1 if line is None else len(line) + 1
            if entry.length <= MAX_EPISODE_BYTES:
                entry.lines.append(line or "")
        elif line is None:
            raise InvalidInput(f"line {number} {TOO_LARGE}")
    if entry:
        yield entry


def _after(line: str, count: int) -> str:
    """What follows the first `count` visible characters, with its marks."""
    if line.isascii():
        return line.lstrip()[count:]
    match = re.match(rf"(?:\s|{_INVISIBLE.pattern})*+(?:{_INVISIBLE.pattern}*+.){{{count}}}", line)
    return line[match.end() :] if match else line


def _speaker_in(line: str) -> re.Match[str] | None:
    """The app's own lines have no speaker, though some have a colon: `renamed it to "Q3: plan"`."""
    match = _SPEAKER.match(line)
    if match is None or len(_QUOTES.findall(match[1])) % 2 or len(match[1].split()) > 8:
        return None
    return match


def _messages(source: Source, calendar: Calendar) -> Iterator[Said | Problem | Omission]:
    names = set(_YOU)
    for entry in _entries(source):
        try:
            for item in _message(source, entry, calendar):
                if isinstance(item, Omission):
                    yield item
                elif _is_sentence(name := item.speaker.get("name", ""), names):
                    yield Omission("notices")
                else:
                    names.add(item.speaker.get("phone", name))
                    yield item
        except InvalidInput as error:
            yield Problem.of(error, source.name, entry.line)


def _is_sentence(name: str, names: set[str]) -> bool:
    """`Dana changed the description: ...` is about Dana, whom the chat knows, and is no name."""
    words = name.split()
    return name not in names and any(
        " ".join(words[:count]) in names and words[count].islower()
        for count in range(1, len(words) - 2)
    )


def _message(source: Source, entry: _Entry, calendar: Calendar) -> Iterator[Said | Omission]:
    if entry.length > MAX_EPISODE_BYTES:
        raise InvalidInput(f"the message {TOO_LARGE}")
    match = _speaker_in(entry.lines[0])
    if match is None:
        yield Omission("notices")
        return
    text, omitted = _own_words(refuse_bad_bytes("\n".join(entry.lines))[match.end() :], entry)
    if omitted or not text:
        yield Omission(omitted or "empty")
    if not text:
        return
    # A tilde marks a name that its owner chose, where the address book had none.
    speaker = person(_visible(match[1]).strip().removeprefix("~"))
    at = calendar.read(entry.stamp, "at")
    if at.year < 1900:
        raise InvalidInput(f"the year of {entry.stamp!r} is not in the Gregorian calendar", "at")
    yield Said(source.name, entry.line, key_of(wall_clock(at), text), at, speaker, text)


def _own_words(text: str, entry: _Entry) -> tuple[str, str]:
    """The words that the speaker typed, and the reason for leaving out the app's, if it has any."""
    omitted = ""
    if entry.is_ios:
        # iOS puts a mark before all that it writes itself, in whatever language.
        if text.startswith(_APP_MARK):
            is_deleted = _DELETED.fullmatch(_visible(text).strip())
            return (
                "",
                "deleted" if is_deleted else "attachments" if entry.has_attachment else "notices",
            )
        before, mark, after = text.rstrip().rpartition(f" {_APP_MARK}")
        if mark and (entry.has_attachment or re.fullmatch(r"<[^<>]+>", after)):
            text, omitted = before, "attachments" if entry.has_attachment else ""
    lines = [line.rstrip() for line in _visible(text).strip().split("\n")]
    for pattern, reason in ((_PLACEHOLDER, "attachments"), (_DELETED, "deleted")):
        if pattern.fullmatch(lines[0][:300].strip()):
            lines[0], omitted = "", reason
    return _EDITED.sub("", "\n".join(lines).strip()).strip(), omitted
