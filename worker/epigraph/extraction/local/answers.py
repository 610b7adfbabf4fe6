"""Spells out a short answer with its question, as a sentence that is then read like any other.

"Where do you work?" and "Kiln Row." give "I work at Kiln Row."
"""

import re

from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import is_question
from epigraph.extraction.local.words import Sentence, Word

_YES = words("yes yeah yep yup")
_NO = words("no nope nah not none never")
# These turn a yes into a joke or a wish, and a value into no answer.
_UNSAYING = words("right wish sure if maybe idea nothing much secret why what guess depends")
_FILLERS = words("oh well um uh hmm actually just mostly ah")
_NOUN = r"(?:my|[A-Z]\w+'s)(?: \w+ ?'s)? \w+"
# A question, and the statement that its answer completes. "You" is "I" by now.
_OPEN = (
    (r"what do I do(?: for (?:a living|work))?", "I work as {}"),
    (r"(?:what|which) (?:city|town) am I in", "I live in {}"),
    (r"(?:what about )?(my (?:\w+'s )?(?:name|age|budget|email|number))", r"\1 is {}"),
    (r"how old (?:am|is) (.+)", r"\1 is {} years old"),
    (r"what (?:is|was) (.+) (called|named)", r"\1 is \2 {}"),
    (r"(?:what|who|when|where) (is|are|was) (my .+|(?-i:[A-Z])\w+ ?'s .+)", r"\2 \1 {}"),
    (r"how (?:much|many \w+) (is|are) (my .+)", r"\2 \1 {}"),
    (r"where (do|did|am|was|does|is) (I|my \w+) (.*work.*|.*study.*)", r"\2 \1 \3 at {}"),
    (
        r"where (do|did|am|was|does|is) (I|my \w+) ((?:go|mov|travel|fly|head)\w*)",
        r"\2 \1 \3 to {}",
    ),
    (
        r"where (do|did|am|was|does|is) (I|my \w+) (.*(?:liv|bas|born|grow|stay).*)",
        r"\2 \1 \3 in {}",
    ),
    (r"when (did|do|am|was) I (.+)", r"I \1 \2 {}"),
    (r"how long have I (.+)", r"I have \1 for {}"),
    (r"how many (\w+) do I (\w+)", r"I \2 {} \1"),
    (r"(?:how much|what \w+ of) (\w+) (do|am) I (\w+)", r"I \2 \3 {} of \1"),
    (
        r"(?:what|which|who|where)(?: \w+)*? (do|did|am) I (.*\b(?:to|for|at|in|from|with|on))",
        r"I \1 \2 {}",
    ),
    (
        r"(?:what|which|who|how much)(?: \w+)*? (do|did|am) I (?!think|mean|say|do)(\w+)(.*)",
        r"I \1 \2 {}\3",
    ),
    (r"(?:do I have )?any (?:\w+ )?allergies", "I am allergic to {}"),
    (r"(?:do I have )?any (?:pets|kids|children|siblings)", "I have {}"),
)
# The same for a question that takes yes or no. "Not" goes in the gap.
_CLOSED = (
    (r"(do|did|am|was|have) I (?:still |ever )?(.+)", r"I \1 {} \2"),
    (rf"(is|are|does|did|was|has) ({_NOUN}) (?:still )?(.+)", r"\2 \1 {} \3"),
    (
        r"(?:I )?(?:am )?still ((?:at|in|with|on|an?|\w+ing|\w+(?:ian|an|ed|ic|le))\b.*)",
        r"I am {} \1",
    ),
    (r"(?:I )?still (.+)", r"I do {} \1"),
    (r"any ((?:\w+ )?(?:pets|kids|children|siblings|allergies|restrictions))", r"I do {} have \1"),
)
_SWAPPED = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself"}


def spelled_out(asked: Sentence, answer: Sentence) -> str | None:
    """`asked` is the last question of the turn before, which was someone else's."""
    said = list(answer.words)
    while said and (said[0].lower in _FILLERS or said[0].form == ","):
        del said[0]
    if [word.lower for word in said[-2:]] == ["i", "think"]:
        said = said[:-2]
    is_about_asker = any(word.lower in ("i", "me", "my", "not") for word in asked.words)
    if not said or is_about_asker or is_question(answer) or any(w.lower in _UNSAYING for w in said):
        return None
    question = _as_answerer_would_put_it(asked)
    if " ".join(word.lower for word in said if word.form.isalnum()) in ("used to", "i used to"):
        habit = _filled(((r"do I (.+)", r"I used to \1"),), question, "")
        return habit and _tidied(habit)
    if said[0].lower in _YES | _NO:
        if any(word.lower == "or" for word in asked.words):
            return None
        if said[0].lower in _YES and (counts := [w for w in said[1:3] if w.tag == "CD"]):
            having = f"do I have {counts[0].text} "  # "Any kids?" "Yes, two."
            question = re.sub(
                r"(?i)^(?:do I have (?:any )?|any )(?=\w+s$|children$)", having, question
            )
        return _yes_or_no(question, said) or (
            _with_value(question, said[2:]) if said[0].lower in _YES else None
        )
    return _with_value(question, said)


def _as_answerer_would_put_it(asked: Sentence) -> str:
    kept = [word for word in asked.words if word.form[0].isalnum() or word.form in ("'s", ",")]
    text = " ".join(_SWAPPED.get(word.lower, word.text) for word in kept)
    text = re.sub(
        r"(?i)^(?:(?:so|and|but|hey|oh|ok|okay|also|btw|by the way|\w+ ,) (?:, )?)+", "", text
    )
    text = re.sub(r"(?i)^(what|who|when|where) 's", r"\1 is", re.sub(r" ,.*", "", text))
    text = re.sub(
        r"(?i)\bare I\b|\bI are\b", lambda found: found[0].lower().replace("are", "am"), text
    )
    text = re.sub(r"\bi\b", "I", re.sub(r"(?i)\bwere I\b", "was I", text))
    return re.sub(r" (?:now|these days|currently|again|then)$", "", text).replace(" 's", "'s")


def _yes_or_no(question: str, said: list[Word]) -> str | None:
    is_yes, is_still = said[0].lower in _YES, "still" in question.lower().split()
    if re.search(
        r"\b(?:think|know|want|like to|have to|mind|need|sure|ready|see|hear)\b", question
    ):
        return None
    if is_yes and (len(said) > 7 or any(word.lower in _NO | {"but"} for word in said)):
        return None  # A long reply may only open with "yeah".
    if is_yes and re.search(r"\bany", question, re.IGNORECASE):
        return None
    is_over = is_still or any(word.lower == "anymore" for word in said)
    gap = "" if is_yes else "no longer" if is_over else "not"
    statement = _filled(_CLOSED, question, gap)
    day = next((word for word in said if word.kind == "date"), None)
    verbs = {word.lower for word in said if word.is_verb}
    if statement and day and (not verbs or (is_still and verbs <= {"left", "quit", "stopped"})):
        link = "since" if gap == "no longer" else day.previous.lower * (day.previous.tag == "IN")
        statement += f" {link} {day.text}"
    return statement and _tidied(statement if is_yes else statement.replace(" any ", " "))


def _with_value(question: str, said: list[Word]) -> str | None:
    opening = [word.lemma or word.lower for word in said[:3]]
    if opening[:2] in (["it", "be"], ["he", "be"], ["she", "be"], ["they", "be"]):
        said = said[2:]
    elif opening[1:] == ["name", "be"] and said[0].lower != "my":
        said = said[3:]
    end = next((n for n, word in enumerate(said) if word.form[0] in ".!-–—"), len(said))
    said = [word for word in said[:end] if word.lower != "now"]
    is_phrase = not any(
        (word.is_verb and word.tag != "VBG") or word.tag in ("PRP", "UH") for word in said[1:]
    )
    has_value = any(
        word.is_noun or word.kind != "word" or word.tag in ("CD", "VBG") for word in said
    )
    if not (0 < len(said) <= 8 and is_phrase and (has_value or len(said) == 1)):
        return None
    if said[0].lower in words(
        "thanks thank hi hey hello make wow sorry good great ok okay i we lol haha"
    ):
        return None
    value = said[0].sentence.written(said[0], said[-1])
    if said[0].index == 0 and not said[0].is_name and said[0].kind == "word":
        is_name = re.search(r"(?i)^who|^where|\bname|\bcall", question)
        value = value if is_name or not value[1:].islower() else value[0].lower() + value[1:]
    statement = _filled(_OPEN, question, value)
    return statement and _tidied(statement)


def _filled(forms: tuple[tuple[str, str], ...], question: str, gap: str) -> str | None:
    for pattern, statement in forms:
        if match := re.fullmatch(pattern, question, re.IGNORECASE):
            return match.expand(statement).replace("{}", gap)
    return None


def _tidied(statement: str) -> str:
    """Mends the seams: "I do work", "live in In Oslo", "7 years old years old"."""
    text = " ".join(statement.split())
    text = re.sub(r"(?i)^I do (?!not)", "I ", re.sub(r"(?i)^I is\b", "I am", text))
    text = re.sub(
        r"(?i)\b(?:in|at|to|for|from) (in|at|to|for|from|since|near) ",
        lambda m: m[1].lower() + " ",
        text,
    )
    text = re.sub(
        r"^(\w+ )((?:Do|Did|Am|Was|Have|Is|Are|Does|Has)\b)",
        lambda m: m[0][: -len(m[2])] + m[2].lower(),
        text,
    )
    return text[0].upper() + text[1:].replace(" years old years old", " years old") + "."
