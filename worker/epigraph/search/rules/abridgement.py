"""Fits text to a number of tokens: by choosing sentences, or by cutting one short."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from epigraph.model.text import UNSPACED, estimate_tokens
from epigraph.search.rules.excerpts import plain, sentences

_LONGEST_SENTENCE_TOKENS = 120
_SMALL_TALK = frozenset(
    re.findall(
        r"\w+",
        """about after again all also and any are awesome been before being but can cool could did
        does don for from get glad going good got great had has have hello her here hey him his how
        into its just know let like lot more much not now okay one our out over really see she some
        sounds sure than thank thanks that the their them then there these they thing things think
        this too very was well were what when where which who why will with would wow yeah yes you
        your""",
    )
)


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


def dated_fact(wording: str, subject: str, valid_at: str | None, invalid_at: str | None) -> str:
    """A fact's wording, made to stand alone: it may say "I", and give no dates."""
    text = wording if plain(subject) in plain(wording) else f"{subject}: {wording}"
    if invalid_at:
        return f"{text} ({f'{valid_at[:10]} to' if valid_at else 'until'} {invalid_at[:10]})"
    return f"{text} (since {valid_at[:10]})" if valid_at else text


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
    words = [_telling_words(piece.text) for piece in pieces]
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


def _telling_words(text: str) -> list[str]:
    """Sorted, so that sums over them come out the same in every process."""
    words = set(re.findall(r"\w{3,}", UNSPACED.sub(" ", plain(text)))) - _SMALL_TALK
    return sorted(words | {a + b for a, b in pairwise(UNSPACED.findall(text))})
