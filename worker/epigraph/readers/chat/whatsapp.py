"""WhatsApp's "Export chat", from Android and from iOS."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from epigraph.errors import InvalidInput
from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers.chat.conversations import Said, episodes, fingerprint
from epigraph.readers.keys import key_of, wall_clock
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import person
from epigraph.readers.results import Problem, Record
from epigraph.readers.source import TOO_LARGE, Source
from epigraph.readers.text import refuse_bad_bytes
from epigraph.readers.times import NUMERIC_DATE, Calendar

# Marks of direction. Joiners are not among them: emoji and Persian are spelt with those.
_INVISIBLE = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_APP_MARK = "\u200e"

_DATE = rf"(?P<date>{NUMERIC_DATE}|\d{{4}}[年년]\s?\d\d?[月월]\s?\d\d?[日일])"
_WORDS = r"[^\d\[\]:–-]{0,14}?"
_TIME = rf"(?P<time>{_WORDS}\d\d?[:.]\d\d(?:[:.]\d\d)?{_WORDS})"
_STAMPS = (rf"{_DATE}[,،]?\s{_TIME}", rf"{_TIME},?\s{_DATE}")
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
    r"|(?:This message was deleted|You deleted this message|Missed (?:voice|video) call"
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
    if style is None or source.suffix in (".md", ".markdown", ".log"):
        return False
    stamped = [line[match.end() :] for line in lines if (match := style.match(line))]
    spoken = sum(bool(_speaker_in(line)) for line in stamped)
    # A diary has stamped lines too, and they would be dropped as the app's own.
    return spoken * 2 >= len(stamped) or bool(_chat_name(source)) or "end-to-end" in stamped[0]


def read_whatsapp(source: Source, options: ReadOptions) -> Iterator[Record | Problem]:
    def stamps() -> Iterator[tuple[int, str]]:
        return ((entry.line, entry.stamp) for entry in _entries(source))

    if next(stamps(), None) is None:
        raise InvalidInput("has no line like `04/03/2024, 10:00 - Dana: text`")
    calendar = Calendar(options, lambda: (stamp for _, stamp in stamps()), in_sequence=True)
    if ambiguity := calendar.ambiguity(source.name, stamps()):
        yield ambiguity
        return
    name = _chat_name(source) or fingerprint(_messages(source, calendar, []))
    problems: list[Problem] = []
    messages = _messages(source, calendar, problems)
    channel = options.channel or f"whatsapp:{name}"
    for record in episodes(f"whatsapp:{key_of(name)[:12]}", messages, channel):
        yield from problems
        problems.clear()
        yield record
    yield from problems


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
            stamp = f"{match['date']} {match['time']}"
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


def _messages(source: Source, calendar: Calendar, problems: list[Problem]) -> Iterator[Said]:
    names = set(_YOU)
    for entry in _entries(source):
        try:
            message = _message(source, entry, calendar)
        except InvalidInput as error:
            problems.append(Problem.of(error, source.name, entry.line))
            continue
        if message and not _is_sentence(name := message.speaker.get("name", ""), names):
            names.add(message.speaker.get("phone", name))
            yield message


def _is_sentence(name: str, names: set[str]) -> bool:
    """`Dana changed the description: ...` is about Dana, whom the chat knows, and is no name."""
    words = name.split()
    return name not in names and any(
        " ".join(words[:count]) in names and words[count].islower()
        for count in range(1, len(words) - 2)
    )


def _message(source: Source, entry: _Entry, calendar: Calendar) -> Said | None:
    if entry.length > MAX_EPISODE_BYTES:
        raise InvalidInput(f"the message {TOO_LARGE}")
    match = _speaker_in(entry.lines[0])
    if match is None:
        return None
    written = refuse_bad_bytes("\n".join(entry.lines))[match.end() :]
    text = _own_words(written, entry)
    if not text:
        return None
    # A tilde marks a name that its owner chose, where the address book had none.
    speaker = person(_visible(match[1]).strip().removeprefix("~"))
    at = calendar.read(entry.stamp, "at")
    return Said(source.name, entry.line, key_of(wall_clock(at), text), at, speaker, text)


def _own_words(text: str, entry: _Entry) -> str:
    if entry.is_ios:
        # iOS puts a mark before all that it writes itself, in whatever language.
        if text.startswith(_APP_MARK):
            return ""
        before, mark, after = text.rstrip().rpartition(f" {_APP_MARK}")
        if mark and (entry.has_attachment or re.fullmatch(r"<[^<>]+>", after)):
            text = before
    lines = (line.rstrip() for line in _visible(text).strip().split("\n"))
    first, rest = next(lines), "\n".join(lines)
    text = rest if _PLACEHOLDER.fullmatch(first[:300].strip()) else f"{first}\n{rest}"
    return _EDITED.sub("", text.strip()).strip()
