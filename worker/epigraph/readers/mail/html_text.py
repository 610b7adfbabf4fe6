"""The text of an HTML mail, with quoted parts marked as plain text marks them."""

import re
from collections.abc import Mapping

from epigraph.errors import InvalidInput

_UNSEEN = {"head", "script", "style", "template", "title"}
_PARAGRAPHS = {"p", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "table", "ul", "ol", "pre"}
_LINES = {"div", "li", "tr", "dt", "dd", "hr", "address", "section", "article", "header", "footer"}
_QUOTE_CLASSES = {"yahoo_quoted", "protonmail_quote"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_PADDING = re.compile("[\u00ad\u034f\u200b\ufeff]")


def text_of_html(html: str) -> str:
    from lxml import etree

    if not html.strip():
        return ""
    parser = etree.HTMLParser(target=_Writer(), encoding="utf-8", huge_tree=True, no_network=True)
    try:
        parser.feed(html.replace("\0", "").encode(errors="replace"))
        return str(parser.close())
    except (etree.LxmlError, UnicodeError) as error:
        raise InvalidInput(f"its HTML cannot be read: {error}") from None


class _Writer:
    """Takes lxml's events. The parser closes every element that it opens."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._words: list[str] = []
        self._open: list[set[str]] = [set()]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._boundary(tag)
        if tag == "br":
            self._end_line(even_if_empty=True)
        states = set(self._open[-1])
        if tag in _UNSEEN or _HIDDEN_STYLE.search(attributes.get("style", "")):
            states.add("hidden")
        classes = set(attributes.get("class", "").split())
        if tag == "blockquote" or classes & _QUOTE_CLASSES:
            states.add("quoted")
        if tag == "pre":
            states.add("preformatted")
        self._open.append(states)

    def end(self, tag: str) -> None:
        self._boundary(tag)
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        if "hidden" in self._open[-1]:
            return
        first, *others = text.split("\n") if "preformatted" in self._open[-1] else [text]
        self._words.append(first)
        for line in others:
            self._end_line(even_if_empty=True)
            self._words.append(line)

    def close(self) -> str:
        self._end_line()
        return re.sub(r"\n{3,}", "\n\n", "\n".join(self._lines)).strip()

    def _boundary(self, tag: str) -> None:
        if tag in ("td", "th"):
            self._words.append(" ")
        if tag in _LINES or tag in _PARAGRAPHS:
            self._end_line()
        if tag in _PARAGRAPHS:
            self._lines.append("")

    def _end_line(self, even_if_empty: bool = False) -> None:
        line = " ".join(_PADDING.sub("", "".join(self._words)).split())
        self._words.clear()
        if line or even_if_empty:
            self._lines.append(f"> {line}" if line and "quoted" in self._open[-1] else line)
