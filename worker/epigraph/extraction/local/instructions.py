"""Finds standing instructions: how the speaker wants to be answered from now on."""

import re

from epigraph.extraction.local.claims import Claim
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.tense import Timing
from epigraph.extraction.local.words import Sentence

_STANDING = r"from now on|from here on|going forward|in (?:the )?future|by default"
_OPENING = re.compile(
    rf"(?:(?:please|pls|plz|also|and|oh|ok|okay|just|btw|so|actually|{_STANDING}|remember to"
    r"|make sure (?:to|you)"
    r"|(?:can|could|would|will) you|i(?: want| need|'d like| would like) you to"
    r"|i(?:'d| would) (?:prefer|rather) (?:that |if )?you|you (?:should|must))\b[,:\s]*)*",
    re.IGNORECASE,
)
_ALWAYS = r"(?:always|never|don't|dont|do not|stop|avoid|no more|only)(?: ever)?"
# What one asks of an assistant. "Never give up" is said to a friend.
_ACT = (
    r"(?:answer|reply|respond|us|writ|suggest|recommend|mention|includ|ask|address|show|explain"
    r"|cit|translat|remind|add|format|speak|apologi[sz]|summari[sz]|list|refer|convert|assum|offer"
    r"|schedul|book|put|provid|bring up|giv(?:e|ing) me|send(?:ing)? me|tell me)(?:e|g?ing)?"
)
_OUTPUT = r"(?:answers|replies|responses|explanations|summaries|emojis?|bullet points|jargon)"
_INSTRUCTION = re.compile(
    rf"{_ALWAYS} {_ACT}\b"
    rf"|(?:{_ALWAYS} )?(?:keep|make|give|use|avoid|skip|write|format|limit|no)\b.*\b{_OUTPUT}\b"
    rf"|i(?: want|'d like| would like| need)(?: \w+){{1,2}} {_OUTPUT}$"
    r"|(?:stop|never|don'?t) call(?:ing)? me (?!(?:again|back|later|today|tonight|tomorrow)$)\w+$"
    r"|(?:speak|talk|write)(?: to)?(?: me)?(?: only)? (?-i:in [A-Z]\w+$)"
    r"|(?:answer|reply|respond)(?: to me)?(?: only)? (?:in|with|using|briefly|concisely)\b"
    r"|(?:be|keep it|keep things) (?:more |less )?(?:brief|concise|short|direct|formal|blunt)\b"
    r"|use (?:metric|imperial|celsius|fahrenheit|british|american|plain|simple)\b"
    rf"|(?:when|whenever|every time) (?:i ask|you {_ACT}|you give)\b[^,]*, (?!i |you |it )",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(
    r"(?:always |only )?(?:answer|reply|respond|speak|talk|write)(?: to)?(?: me)?(?: only)? in"
    r" (english|spanish|french|german|italian|portuguese|dutch|polish|russian|swedish|turkish"
    r"|arabic|hindi|chinese|japanese|korean)",
    re.IGNORECASE,
)
_ONE_TIME = re.compile(r"\b(?:this|that|these|those|it|the following|below|above)\b", re.IGNORECASE)


def instruction_in(sentence: Sentence, talk: Conversation) -> Claim | None:
    text = sentence.written(sentence.words[0], sentence.words[-1]).replace("’", "'").rstrip(".!? ")
    order = text[len(opening[0]) :] if (opening := _OPENING.match(text)) else text
    is_standing = re.search(_STANDING, text, re.IGNORECASE) and re.match(
        rf"(?:{_ALWAYS} )?(?:{_ACT}|call|keep|give|be|no(?! (?:one|more)))\b", order, re.IGNORECASE
    )
    is_one_time = _ONE_TIME.search(order) and not order.lower().startswith("keep it")
    if not talk.speaker or is_one_time or not (is_standing or _INSTRUCTION.match(order)):
        return None
    order = re.sub(rf",? (?:please|pls|plz|{_STANDING})$", "", order[0].lower() + order[1:])
    order = re.sub(r"^i(?: want|'d like| would like| need) ", "give ", order)
    wording = f'{talk.speaker.label} gave a standing instruction: "{order}".'
    claim = Claim(talk.speaker, "INSTRUCTS", order, Timing(), wording, "instruction")
    # As a value, the next language replaces it.
    language = _LANGUAGE.fullmatch(order)
    return claim._replace(target="language of answers", value=language[1]) if language else claim
