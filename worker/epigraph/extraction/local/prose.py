"""Blanks out what is not the writer's own prose: code, logs, quoted mail and legal notices."""

import re

_FENCED = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_NOT_PROSE = re.compile(
    r'^[ \t]*(?:>|\$ |#!|//|Traceback\b|File "|at [\w.$]+\(|(?:def|class|import|SELECT) \S+[ (:]'
    r"|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d|\[?(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)"
    r"|(?:[{}]|\);)[ \t]*$|\w ?(?:==|:=|\+=|=>) ?\w|^[ \t]*[\w.]+ = \S"
)
_NOTICE = re.compile(
    r"unsubscribe|all rights reserved|©|privacy (?:policy|notice|statement)|legal notices?"
    r"|intended (?:solely |only )?(?:for the (?:use|named|addressee)|recipient)"
    r"|this (?:e-?mail|message|communication)\b.{0,80}\b(?:confidential|privileged|sent|scanned)"
    r"|registered (?:office|in england|number)|terms (?:of use|of service|and conditions)"
    r"|you(?: are|'re)? receiv(?:ed|ing) this|^sent from my |do not reply to this"
    r"|authori[sz]ed and regulated|member,? (?:of )?(?:FINRA|SIPC|FDIC|NYSE)",
    re.IGNORECASE,
)


def prose_of(text: str) -> str:
    """A notice takes the rest of its paragraph with it."""
    kept, is_notice = [], False
    for line in _FENCED.sub("", text).split("\n"):
        notice = _NOTICE.search(line)
        # People speak of these things too: "I need to unsubscribe from the gym".
        is_notice = bool(line.strip()) and (
            is_notice or bool(notice and not re.search(r"\bI\b", line))
        )
        kept.append("" if is_notice or _NOT_PROSE.search(line) else line)
    return "\n".join(kept)
