"""Joins the words of each name into one. Capitals decide; the entity tagger only advises."""

from collections.abc import Collection

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.given_names import is_womans_name
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.places import known_places
from epigraph.extraction.local.words import Sentence, Word
from epigraph.identity.rules.given_names import given_names

_MAX_NAME_WORDS = 12
_TYPED = ("Person", "Company", "Location")
_GRAMMAR_TAGS = words("DT IN CC PRP PRP$ TO WDT WP WRB MD UH POS")
_WORKING = words("work works worked working job hired interning internship") | lexicon.ROLES
_STARTING = words("start started starting been")
_LIVING = words("live lives lived living based born move moved moving relocated back")
_BEFORE_PERSON = words("named called married engaged dating divorced friends")
_BEFORE_RELATIVE = lexicon.KIN | lexicon.PETS | _BEFORE_PERSON
_COMMON_NOUNS = lexicon.ROLES | lexicon.KIN | lexicon.PETS | lexicon.NOT_EMPLOYERS
_NAMED_FOR = words("center centre institute society association office foundation council agency")
_ADJECTIVE_ENDINGS = ("-based", "-born", "-owned", "-backed", "-led", "-style", "-themed")
_SURNAMES_TOO = words("head lead dean nurse chef church house bank court press")


def join_names(sentence: Sentence, speakers: Collection[str]) -> None:
    """Needs the tagger's `tag` and `type` on each word. `speakers` are the words of their names."""
    is_careless = not any(
        word.form[0].isupper() and word.form != "I"
        for word in sentence.words[1:]
        if word.kind == "word"
    )
    named = {word for word in sentence.words if _is_in_name(word, is_careless, speakers)}
    if is_careless:
        named |= _named_by_position(sentence)
    joined: list[Word] = []
    index = 0
    while index < len(sentence.words):
        word = sentence.words[index]
        run = _run_from(word, named) if word in named else []
        joined += _split_at_title(run) if run else [word]
        index += len(run) or 1
    sentence.words = joined
    sentence.number()


def _bare(word: Word) -> str:
    return word.lower.rstrip(".")


def _is_in_name(word: Word, is_careless: bool, speakers: Collection[str]) -> bool:
    bare = _bare(word)
    if not bare or bare in lexicon.NEVER_NAMES or not any(map(str.isalpha, bare)):
        return False
    if bare.endswith(_ADJECTIVE_ENDINGS):
        return False
    is_proper = word.tag.startswith("NNP")
    if word.form.islower():
        is_common = bare in _COMMON_NOUNS
        is_known = (bare in speakers or bare in given_names()) and word.type == "Person"
        return is_careless and not is_common and (is_proper or is_known)
    if word.form[0].isdigit() and (not word.form.isupper() or bare.endswith(("am", "pm"))):
        return False
    if word.index == 0 or word.previous.form in ('"', ":", "-"):
        if bare in lexicon.OPENING_VERBS or (bare == "hope" and word.next.lower in given_names()):
            return False
        if bare in ("will", "may") and word.next.lower.endswith(("s", "ed", "and")):
            return word.next.tag not in ("DT", "PRP$")
        if word.tag in _GRAMMAR_TAGS and not (
            bare in speakers or (word.next.tag == "VBZ" and word.type)
        ):
            return False
        opens_name = word.next.form.istitle() and word.tag in ("NN", "JJ") and word.type
        is_subject = (
            word.tag == "NN" and word.next.tag in ("VBZ", "VBD") and bare not in lexicon.KIN
        )
        return bool(
            is_proper or bare in speakers or opens_name or is_subject or word.type in _TYPED
        )
    is_initial = word.form.endswith(".")
    return word.tag not in _GRAMMAR_TAGS or is_initial or (word.form.isupper() and len(bare) > 1)


def _named_by_position(sentence: Sentence) -> set[Word]:
    """With no capitals to go by: bare nouns after "work at", and the word after "my wife"."""
    named = set()
    for word in sentence.words:
        before = word.previous.lower
        follows_work = (word.lower == "at" and before in _WORKING) or (
            word.lower == "for" and before.startswith("work")
        )
        follows_start = (word.lower == "at" and before in _STARTING) or word.lower == "joined"
        if word.lower in ("in", "to", "from") and before in _LIVING:
            named.update(_known_place(word.after()))
            if word.next.is_unknown and not word.next.next.is_noun:
                named.add(word.next)
        if follows_work or (follows_start and sentence.source[sentence.at(0).start].islower()):
            run = []
            for each in word.after()[:3]:
                is_plain = _bare(each) in lexicon.NOT_EMPLOYERS | lexicon.NEVER_NAMES
                if (
                    is_plain
                    or not each.lower[:1].isalpha()
                    or not (each.is_noun or (each.tag == "JJ" and each.next.is_noun))
                ):
                    break
                run.append(each)
            # "big companies" is no name, but "acme labs" is.
            if run and (run[-1].tag != "NNS" or run[-1].lower in lexicon.COMPANY_WORDS):
                named.update(run)
        is_relative = before in _BEFORE_RELATIVE
        is_relative |= before in ("to", "with") and word.previous.previous.lower in _BEFORE_PERSON
        is_companion = (word.previous.previous.lower, before) == ("me", "and") or (
            (word.next.lower, word.next.next.lower) == ("and", "i") and word.index == 0
        )
        if word.lower in given_names() and word.tag != "MD" and (is_relative or is_companion):
            named.add(word)
    return named


def _known_place(following: list[Word]) -> list[Word]:
    for length in (3, 2, 1):
        run = following[:length]
        if run and run[-1].is_noun and " ".join(word.lower for word in run) in known_places():
            return [] if run[-1].lower in lexicon.NOT_EMPLOYERS else run
    return []


def _run_from(first: Word, named: set[Word]) -> list[Word]:
    run = [first]
    while len(run) < _MAX_NAME_WORDS and (more := _continuation(run, named)):
        run += more
    return run


def _continuation(run: list[Word], named: set[Word]) -> list[Word]:
    last = run[-1]
    one, two, three = last.next, last.next.next, last.next.next.next
    if one and last.sentence.source[last.end : one.start].strip():
        return []  # An emoji or an arrow stands between them.
    if one in named:
        return [one]
    if one.lower.isdigit() and len(one.lower) < 3 and not two.is_noun:
        return [one]
    is_shop = run[0].previous.lower in ("at", "for") and two.tag in ("", ".", ",", "RB", "IN", "CC")
    if one.form == "'s" and is_shop:
        return [one]
    is_institution = _bare(last) in lexicon.INSTITUTIONS - {"board", "office", "team"}
    is_institution |= _bare(last)[:-1] in lexicon.ASSOCIATIONS | lexicon.SCHOOLS
    is_institution |= len(run) == 1 and last.form in ("City", "County", "Government", "Isle")
    if is_institution and one.lower == "of" and two.lower == "the" and three in named:
        return [one, two, three]
    if one.form == three.form == '"' and two in named and three.next in named:
        return [one, two, three, three.next]
    if {one.lower, two.lower} <= lexicon.NAME_PARTICLES and three in named:
        return [one, two, three]
    if two not in named:
        return []
    ahead = [two]
    while ahead[-1].next in named:
        ahead.append(ahead[-1].next)
    is_titled = any(_bare(word) in lexicon.TITLES for word in ahead)
    if one.lower in lexicon.NAME_PARTICLES or (one.lower == "upon" and last.type == "Location"):
        joins = _bare(last) not in lexicon.TITLES
    elif one.lower in ("of", "for"):
        joins = is_institution if one.lower == "of" else _bare(last) in _NAMED_FOR
    elif one.form == ",":
        joins = _bare(two) in lexicon.LEGAL_FORMS | {"jr", "sr", "d.c", "dc"} and two.form != "CO"
    elif one.form == "'s":
        joins = _bare(run[0]) == "st" or (
            len(run) == 1 and len(ahead) == 1 and _bare(two) in lexicon.COMPANY_WORDS
        )
    elif one.lower == "and":
        is_second = any(_bare(word) in lexicon.COMPANY_WORDS for word in ahead)
        is_first = any(_bare(word) in lexicon.COMPANY_WORDS for word in run)
        is_one_entity = last.type == one.type == two.type == "Company"
        joins = is_one_entity and not (is_first and is_second) and not is_titled
    else:
        joins = False
    return [one, two] if joins else []


def _split_at_title(run: list[Word]) -> list[Word]:
    """Makes a name, two plain words and a name of "Acme Chief Executive Ann Lee"."""
    titles = [index for index, word in enumerate(run) if _is_title(word, run)]
    if not titles or _bare(run[-1]) in lexicon.COMPANY_WORDS - lexicon.RANKS | lexicon.EVENT_WORDS:
        return _as_name(run)
    start, end = titles[0], titles[-1] + 1
    while start and _bare(run[start - 1]) in lexicon.RANKS:
        start -= 1
    while end < len(run) and _bare(run[end]) in lexicon.RANKS:
        end += 1
    for word in run[start:end]:
        word.form, word.type = word.form.lower(), ""
    return _as_name(run[:start]) + run[start:end] + _as_name(run[end:], True)


def _is_title(word: Word, run: list[Word]) -> bool:
    if _bare(word) in _SURNAMES_TOO & lexicon.TITLES:
        is_ranked = _bare(word.previous) in lexicon.RANKS
        return is_ranked or word.next.lower == "of" or (word is run[0] and _bare(word) != "dean")
    return _bare(word) in lexicon.TITLES


def _as_name(run: list[Word], follows_title: bool = False) -> list[Word]:
    """One word for the run, without any honorific. "School" or "Doctor" alone is no name."""
    if not run:
        return []
    if len(run) == 1 and _bare(run[0]) in lexicon.INSTITUTIONS | lexicon.HONORIFICS - {"king"}:
        run[0].form = run[0].form.lower()
        return run
    certain = _certain_type(run)
    is_person, start = follows_title, run[0].start
    while len(run) > 1 and _bare(run[0]) in lexicon.HONORIFICS and not certain:
        run, is_person = run[1:], True
    if not certain and (is_person or _bare(run[-1]) in lexicon.GENERATIONS):
        certain = "Person"
    text = run[0].sentence.written(run[0], run[-1])
    guess = certain or _likely_type(run)
    is_unknown = run[0].is_unknown
    return [Word(text, start, run[-1].end, text, "name", guess, bool(certain), is_unknown)]


def _certain_type(run: list[Word]) -> str:
    """What the words of a name say that it is."""
    parts = [_bare(word) for word in run]
    if (len(run) > 1 and "project" in (parts[0], parts[-1])) or run[-1].next.lower == "project":
        return "Project"
    is_company = not lexicon.INSTITUTIONS.isdisjoint(parts) or (
        len(run) > 1 and parts[-1] in lexicon.COMPANY_WORDS
    )
    is_person = (
        run[-1].type == "Person" and parts[0] in given_names() and parts[-1] in _SURNAMES_TOO
    )
    is_town = " ".join(parts) in known_places()
    return "Company" if is_company and not is_person and not is_town else ""


def _likely_type(run: list[Word]) -> str:
    tagged = run[-1].type or run[0].type
    parts = [word.lower for word in run]
    is_known = " ".join(parts) in known_places() or (
        parts[0] in lexicon.COMPASS and " ".join(parts[1:]) in known_places()
    )
    if len(run) > 1 and parts[-1] in lexicon.EVENT_WORDS | lexicon.PLACE_WORDS:
        return "Event" if parts[-1] in lexicon.EVENT_WORDS else "Location"
    is_state = len(run[0].text) == 2 and run[0].text.isupper()
    if is_known and run[0].previous.form == "," and (is_state or parts[0] not in given_names()):
        return "Location"
    if parts[-1] in lexicon.SCHOOL_NAMES:
        return "Company"
    if tagged in ("Location", "") and len(run) == 1 and not is_known:
        is_given = parts[0] in given_names() and run[0].tag.startswith("NNP")
        return "Person" if is_given else ""
    if tagged == "Person" and run[0].previous.lower in ("at", "in") and not is_known:
        return "Person" if parts[0] in given_names() else ""
    if tagged == "Company" and len(run) == 1 and is_womans_name(parts[0]) is not None:
        return "Person"
    if tagged == "Nationality" and (is_known or parts[0] in given_names()):
        return "Location" if is_known else "Person"
    if is_known and (not tagged or len(run) > 1) and parts[0] not in given_names():
        return "Location"
    return tagged
