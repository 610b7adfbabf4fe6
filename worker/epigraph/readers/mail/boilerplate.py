"""Tells footers, legal notices and banners from what a mail's sender wrote."""

import re

_MAIL = r"(?:e-?mail|message|communication|transmission)"
# Each is a set phrase of footers. A person who merely asks to unsubscribe matches none.
_SET_PHRASES = re.compile(
    "|".join(
        (
            # Legal notices
            r"^\W*(?:confidentiality (?:notice|note|statement)|legal (?:notices?|disclaimer))\b",
            rf"\bth(?:is|e) {_MAIL}\b.{{0,120}}\b(?:is|are|may be|may contain|contains?)\b"
            r".{0,60}\b(?:confidential|privileged)\b.{0,160}"
            r"\b(?:intended|recipient|addressee|privileged|proprietary|prohibited)",
            rf"\binformation (?:contained )?in this (?:\w+ )?{_MAIL}\b.{{0,160}}"
            r"\b(?:confidential|privileged|intended)",
            rf"\bthis {_MAIL}\b.{{0,80}}\bintended (?:only|solely|exclusively) for\b",
            r"\bif you are not (?:the|an) (?:intended|named) (?:recipient|addressee)",
            rf"\bif you(?: have)? receive[d]? this (?:\w+ )?{_MAIL} (?:in error|by mistake)",
            r"\b(?:views|opinions) (?:or opinions )?(?:expressed|presented)\b.{0,120}"
            r"\b(?:not necessarily|solely those|my own)",
            r"^.{0,120}\bregistered in (?:england|scotland|ireland|wales)\b.{0,80}\d{5}",
            r"\b(?:registered office|registered (?:company|charity) (?:number|no))\b\W*[:\d]",
            r"\ball rights reserved\b|^(?:copyright )?(?:©|\(c\)) ?\d{4}",
            r"\bdiese (?:e-?mail|nachricht)\b.{0,60}\bvertraulich",
            r"\bwenn sie nicht der (?:richtige|vorgesehene) (?:adressat|empfänger)",
            r"\b(?:sitz der gesellschaft|registergericht|handelsregister) ?:|\bhrb ?\d{3}",
            r"\bce (?:message|courriel|e-?mail)\b.{0,120}\bconfidenti.{0,160}\bdestinataire",
            r"\best[ea] (?:mensaje|correo|mensagem)\b.{0,160}\b(?:destinat.rio|privilegiad)",
            # Lists and newsletters
            r"\byou(?:'re|’re| are| have)? receiv(?:ed|ing) this(?: \w+){0,2} because\b",
            r"(?:^\W*|[.!] )to unsubscribe\b|\bto unsubscribe,? (?:click|send|e-?mail|visit)\b",
            r"\bclick here to unsubscribe|^unsubscribe ?(?:[:|<(\[]|http)",
            r"\| ?unsubscribe\b|^to view this discussion\b",
            r"^\S+(?: \S+){0,3} mailing list(?: --)? \S+(?:@| at )\S+",
            rf"^this {_MAIL} was sent to \S+@",
            r"\bview (?:this|it)(?: e-?mail)? in (?:your|a) (?:web )?browser",
            r"^-+ next part -+|^an? (?:html|non-text) attachment was scrubbed",
            # Gateways
            r"\bconsider the environment before printing",
            rf"\bthis {_MAIL} (?:has been|was) (?:checked|scanned) for (?:viruses|malware)",
            rf"\bthis {_MAIL} (?:originated|came|was sent) from outside (?:of )?(?:the|your|our) ",
            r"\bthis is an automat\w+ (?:generated )?(?:e-?mail|message|notification)",
            r"^-----begin pgp signature-----",
        )
    )
)
# Every set phrase holds one of these, which are far quicker to look for.
_KEYWORDS = (
    *("confiden", "privileg", "legal", "intended", "recipient", "addressee", "error", "mistake"),
    *(
        "views",
        "opinions",
        "regist",
        "reserved",
        "©",
        "(c)",
        "vertraulich",
        "adressat",
        "empfänger",
    ),
    *("gesellschaft", "hrb", "destinat", "receiv", "unsubscribe", "discussion", "mailing", "sent"),
    *("browser", "next part", "scrubbed", "printing", "viruses", "malware", "outside", "automat"),
    "pgp",
)
# These are one line each, and a person may go on below them.
_APP_LINE = re.compile(
    r"sent (?:from|via|with) (?:my (?:[\w-]+ ){0,3}(?:iphone|ipad|android|(?:smart)?phone|mobile"
    r"|device|blackberry|galaxy|tablet)|(?:yahoo |proton ?)?mail for \w+|outlook|proton ?mail)"
    r"(?:[\w ]{0,14})\.?|get outlook for \w+ ?(?:<\S+>)?|von meinem [\w -]{1,25} gesendet\.?"
    r"|(?:envoyé de mon|enviado (?:desde mi|do meu)|inviato da|verstuurd vanaf mijn)"
    r" i(?:phone|pad)",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-_=*~]{10,}|(?:-=){4,}-?")
_SIGNATURE_MARK = "--"
_WRAPPED_LENGTH = 55
# Footers stand at a mail's ends, and the search is slow.
_SEARCHED_PARAGRAPHS = 20
_SEARCHED_CHARACTERS = 4000


def split_boilerplate(text: str, is_from_list: bool) -> tuple[str, str]:
    """The sender's words, and the boilerplate. Together they hold every word of `text`."""
    lines = text.split("\n")
    marked = {index for index, line in enumerate(lines) if _APP_LINE.fullmatch(line.strip())}
    paragraphs = _paragraphs(lines)
    for paragraph in {*paragraphs[:2], *paragraphs[-_SEARCHED_PARAGRAPHS:]}:
        notice = _notice(lines, paragraph)
        if not notice and is_from_list and paragraph == paragraphs[-1]:
            notice = _list_footer(lines, paragraph)
        marked.update(notice)
    if not marked:
        return text, ""
    for index in sorted(marked):
        if index and _is_divider(lines[index - 1]):
            marked.add(index - 1)
    own = (line for index, line in enumerate(lines) if index not in marked)
    notices = (lines[index] for index in sorted(marked))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(own)).strip(), "\n".join(notices).strip()


def _is_divider(line: str) -> bool:
    return line.strip() in (_SIGNATURE_MARK, "---") or bool(_RULE.fullmatch(line.strip()))


def _paragraphs(lines: list[str]) -> list[range]:
    found = []
    start = 0
    for index, line in enumerate([*lines, ""]):
        if not line.strip() or _is_divider(line):
            if index > start:
                found.append(range(start, index))
            start = index + 1
    return found


def _notice(lines: list[str], paragraph: range) -> range:
    """A notice may follow a signature with no empty line, so it starts at its own first line."""
    text = " ".join(lines[paragraph.start : paragraph.stop]).lower()
    if not any(word in text for word in _KEYWORDS):
        return range(0)
    starts = [
        index
        for index in paragraph[-_SEARCHED_PARAGRAPHS * 2 :]
        if index == paragraph.start
        or len(lines[index - 1]) < _WRAPPED_LENGTH
        or lines[index - 1].endswith((".", "!", "?"))
    ]

    def has_phrase(start: int, stop: int) -> bool:
        words = " ".join(" ".join(lines[start:stop])[:_SEARCHED_CHARACTERS].split())
        return bool(_SET_PHRASES.search(words.lower()))

    for start, stop in zip(starts, [*starts[1:], paragraph.stop], strict=False):
        # A list's footer has its name on one line and its address on the next.
        is_list_name = lines[start].endswith(" mailing list")
        if has_phrase(start, min(stop + is_list_name, paragraph.stop)):
            # The sender's words may follow a gateway's banner just as closely.
            return range(start, paragraph.stop if start else stop)
    return range(0)


def _list_footer(lines: list[str], paragraph: range) -> range:
    """Whatever its words, a list's footer comes last, under a rule, and points to the list."""
    is_under_rule = paragraph.start and _RULE.fullmatch(lines[paragraph.start - 1].strip())
    text = " ".join(lines[paragraph.start : paragraph.stop]).lower()
    points_to_list = re.search("https?://|@", text) and re.search("list|forum|group|subscri", text)
    return paragraph if is_under_rule and points_to_list else range(0)
