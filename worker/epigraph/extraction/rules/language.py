"""The little that grounding knows of language: questions, guesses, yes and no.

English is checked closely. In other languages a reply gets the benefit of the doubt.
"""

import re
from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = _words(
    """the and you your that this with have has had are were been not but they them their there
    she his our from about what when where which who why how would could should can does did it
    its just now then than very really too some any out into after before since last next still
    yes yeah thanks please sorry maybe today yesterday tomorrow year years week month got get
    went said told met know think like likes love loves live lives work works named called new
    ask don didn doesn isn ve ll"""
)
# These are words of other languages too.
_OFTEN_ENGLISH = _words("i a an in to is my on at for we so no me do am was of by he her or will")
FUNCTION_WORDS = _words("that this with have been they them their there from about were does user")
FIRST_PERSON = _words("i me my mine myself we us our")
SECOND_PERSON = _words("you your yours yourself")
REFERRING = _words("it its there that this those them they he him his she her one ones")
QUESTION_WORDS = _words("what when where which who why how")
ENDING = _words(
    """no not t never nope anymore longer quit left stopped sold gave cancelled canceled wrong
    mistake over off ended former used finished until lost broke fired"""
)
CORRECTING = _words("meant mean make change")
NUMBER_WORDS = _words(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    hundred thousand million billion dozen half quarter once twice double doubled halved couple
    first second third fourth fifth sixth seventh eighth ninth tenth daily weekly monthly grand"""
)
# "In" and "to", before the name of a place.
BEFORE_A_PLACE = _words("in nach aus naar uit a au en em na no de da do di i w we v ve в во у из")

_SENTENCE = re.compile(r".+?(?:(?<![.!?؟])[.!?؟]+[\"'”’)\]]*(?=\s|$)|[。！？]+|$)", re.MULTILINE)
_QUESTION = re.compile(r"[?？؟][\W]*$")
_YES = re.compile(
    r"\W*(?:(?:oh|well|um|haha|ok|okay)\W+)?(?:(?:y(?:es|eah|ea|ep|up)|sure|right|correct|indeed"
    r"|exactly|absolutely|definitely|of course|still|always|same|me too|so (?:do|am|have) i|true"
    r"|that'?’?s (?:right|correct|true)|(?:i|we) (?:do|am|are|have|did)(?=\W*$|[.,!])"
    r"|ja|genau|oui|s[iíì]|sim|tak|ano|да|так|evet|kyllä|نعم|כן|हाँ|네)\b|はい|ええ|是|对)",
    re.IGNORECASE,
)
_NO = re.compile(
    r"\W*(?:(?:oh|well|um|actually)\W+)?(?:(?:no|nope|nah|not|never|wrong|nein|non|nee|nej|não"
    r"|nie|ne|нет|ні|hayır|ei|لا|לא)(?=\W*$|\s*[.,!;—-]| (?:really|any|at all|since|longer|i)\b)"
    r"|いいえ|不|아니)",
    re.IGNORECASE,
)
_GUESS = re.compile(
    r"\b(?:m(?:ay|aybe|ight|ust)|perhaps|p(?:robably|ossibly|resumably)|likely|apparently|[cw]ould"
    r"|should|if|guess\w*|assum\w+|suppos\w+|suspect|imagine|believe|think|bet|seems?|appears?"
    r"|(?:sounds|looks) like|recommend|suggest|consider|vielleicht|wahrscheinlich|vermutlich"
    r"|peut-être|probablement\w?|quizás?|tal ?vez|forse|может|возможно|наверное)\b"
    r"|可能|也许|たぶん",
    re.IGNORECASE,
)
_OWN_ACT = re.compile(
    r"\bI(?:['’]ve| have)? (?:just |now )?(?:\w+ed|set|sent|made|put|paid|bought)\b"
)
_RECALLING = re.compile(r"\b(?:not|remember|recall|notic|learn|gather|record|sav|stor)ed\b")


def is_foreign(text: str, words: Sequence[str]) -> bool:
    """Whether it is in a language other than English. A word or two of plain letters is not."""
    english = sum(1 if w in _ENGLISH else 0.5 if w in _OFTEN_ENGLISH else 0 for w in words)
    if english >= max(1, len(words) / 8):
        return False
    return len(words) > 2 or any(each.isalpha() and not each.isascii() for each in text)


def sentences(text: str) -> list[str]:
    return [found.strip() for found in _SENTENCE.findall(text) if not found.isspace()]


def is_question(sentence: str) -> bool:
    return _QUESTION.search(sentence[-12:]) is not None


def is_guess(sentence: str) -> bool:
    # "May" with a capital is nearly always the month.
    return any(found[0] != "May" for found in _GUESS.finditer(sentence))


def says_yes(text: str) -> bool:
    return _YES.match(text[:80]) is not None


def says_no(text: str) -> bool:
    return _NO.match(text[:80]) is not None


def tells_of_own_act(sentence: str) -> bool:
    """As in "I've booked your flight", but not "I noted that you fly on Monday"."""
    return bool(_OWN_ACT.search(sentence)) and not _RECALLING.search(sentence)
