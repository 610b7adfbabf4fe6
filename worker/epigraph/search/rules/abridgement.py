"""Fits text to a number of tokens: by choosing sentences, or by cutting one short."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from epigraph.model.text import estimate_tokens
from epigraph.search.rules.small_talk import telling_words
from epigraph.search.rules.words import sentences

_LONGEST_SENTENCE_TOKENS = 120


@dataclass(frozen=True, slots=True)
class Line:
    """Something that was said, or a fact, and the episodes that it is from."""

    text: str
    episodes: tuple[str, ...]
    day: str = ""
    speaker: str | None = None

    def __str__(self) -> str:
        parts = (f"[{self.day}]" if self.day else "", f"{self.speaker}:" if self.speaker else "")
        return " ".join(" ".join((*parts, self.text)).split())

    @property
    def tokens(self) -> int:
        """With its line break, so that no text costs more than its lines together."""
        return estimate_tokens(f"{self}\n") + (not str(self).isascii())


def joined(lines: Sequence[Line]) -> str:
    return "\n".join(map(str, lines))


def sources(lines: Sequence[Line]) -> list[str]:
    return list(dict.fromkeys(episode for line in lines for episode in line.episodes))


def clip(text: str, max_tokens: int) -> str:
    """Cut at the end of a sentence if one is near, and else at a word."""
    if estimate_tokens(text) <= max_tokens:
        return text
    kept = text[: max_tokens * 4]
    while kept and estimate_tokens(f"{kept}…") > max_tokens:
        kept = kept[: len(kept) * 19 // 20]
    ends = [end.end() for end in re.finditer(r"[.!?](?=\s)|[。！？]|.(?=\n)", kept)]
    if ends and ends[-1] > len(kept) // 2:
        return kept[: ends[-1]]
    space = kept.rfind(" ", len(kept) // 2)
    return f"{kept[:space] if space > 0 else kept}…" if kept else ""


def leading(lines: Sequence[Line], max_tokens: int) -> list[Line]:
    """In order, each that still fits."""
    kept = []
    for line in lines:
        if line.tokens <= max_tokens:
            kept.append(line)
            max_tokens -= line.tokens
    return kept


def abridge(lines: Sequence[Line], max_tokens: int) -> list[Line]:
    """All of them if they fit. Else, in their order, the sentences that cover most of the words."""
    if sum(line.tokens for line in lines) <= max_tokens:
        return list(lines)
    pieces = [
        replace(line, text=clip(sentence, _LONGEST_SENTENCE_TOKENS))
        for line in lines
        for sentence in sentences(line.text)
    ]
    words = [telling_words(piece.text) for piece in pieces]
    counts = Counter(word for own in words for word in own)
    weights = {word: math.log(1 + count) for word, count in counts.items()}
    costs = [piece.tokens for piece in pieces]

    def worth(index: int) -> float:
        gain = sum(weights[word] for word in words[index]) / math.sqrt(costs[index])
        return gain / 2 if pieces[index].text.endswith(("?", "？")) else gain

    # A sentence's worth only falls as others are chosen, so it is looked at again only when on top.
    queue = sorted((-worth(index), index) for index in range(len(pieces)))
    best = [pieces[index] for _, index in queue[:1]]
    chosen: list[int] = []
    room = max_tokens
    while queue:
        was, index = heapq.heappop(queue)
        if costs[index] > room or (was == 0 and chosen):
            continue
        if (now := -worth(index)) > was:
            heapq.heappush(queue, (now, index))
            continue
        chosen.append(index)
        room -= costs[index]
        weights.update(dict.fromkeys(words[index], 0.0))
    if chosen and words[chosen[0]]:
        return [pieces[index] for index in sorted(chosen)]
    return [Line(text, each.episodes) for each in best if (text := clip(each.text, max_tokens))]
