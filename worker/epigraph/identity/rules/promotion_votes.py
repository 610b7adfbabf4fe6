"""How several episodes settle one question. The outcome depends on which votes there are, alone."""

from collections.abc import Collection
from dataclasses import replace

from epigraph.identity.rules.names import best_name, compare, parse_name, words_of
from epigraph.identity.rules.promotion_places import have_one_base, is_form_of
from epigraph.model.mention import CHANNEL_TYPE, Mention, Vote
from epigraph.model.vocabulary import UNKNOWN_TYPE

# Begins a vote for a type that is no guess: a speaker's, or one of two namesakes'.
FIRM = "!"
# Begins a vote for a place's name that follows a preposition, and so may have a case ending.
INFLECTED = "~"

# Types that extractors take for one another, the better evidenced first: a pet's name reads as a
# person's, unless the text says otherwise.
_FAMILIES = (("Pet", "Person"), ("Company", "Project", "Event", "Document"))


def outcome_of(own: Vote, others: Collection[str]) -> str:
    """What the mention is taken to say, given the votes of all live mentions on its question."""
    votes = {own.value, *others}
    if own.kind == "user":
        return users_name(votes) or own.value
    if own.kind == "type":
        return settled_type(own.value, votes)
    if own.kind == "place":
        return _base_form(own.value, votes)
    return CHANNEL_TYPE if CHANNEL_TYPE in votes else own.value


def with_outcome(mention: Mention, outcome: str | None) -> Mention:
    if mention.vote is None or not outcome:
        return mention
    if mention.vote.kind in ("user", "place"):
        return replace(mention, name=outcome)
    # Senders write a list's name in many ways, so a list goes by its address.
    return replace(mention, type=outcome, name="" if outcome == CHANNEL_TYPE else mention.name)


def users_name(given: Collection[str]) -> str:
    """The fullest of the names that were given, if they can all be one person's."""
    names = [name for name in given if name]
    if not names:
        return ""
    best = best_name(names, "Person")
    parsed = parse_name(best, "Person")
    is_one = all(compare(parsed, parse_name(name, "Person")).is_compatible for name in names)
    return best if is_one else ""


def settled_type(own: str, votes: Collection[str]) -> str:
    """The type of a name that one conversation gives several. Only like types give way."""
    if own.startswith(FIRM):
        return own.removeprefix(FIRM)
    types = {vote.removeprefix(FIRM) for vote in votes} - {UNKNOWN_TYPE}
    families = {_family(each) for each in (types if own == UNKNOWN_TYPE else [own])}
    if len(families) != 1:
        return own
    alike = [each for each in families.pop() if each in types]
    firm = [each for each in alike if FIRM + each in votes]
    return own if len(firm) > 1 else (firm or alike)[0]


def _family(entity_type: str) -> tuple[str, ...]:
    return next((family for family in _FAMILIES if entity_type in family), (entity_type,))


def _base_form(own: str, votes: Collection[str]) -> str:
    """The one known place that it is a form of. Forms of an unknown place all take one spelling."""
    name = own.removeprefix(INFLECTED)
    plain = [vote for vote in votes if not vote.startswith(INFLECTED)]
    if name == own or words_of(name) in map(words_of, plain):
        return name
    if bases := [base for base in plain if is_form_of(name, base)]:
        is_one = len({tuple(words_of(base)) for base in bases}) == 1
        return best_name(bases, "Location") if is_one else name
    forms = [vote.removeprefix(INFLECTED) for vote in votes if vote.startswith(INFLECTED)]
    return min([name, *(form for form in forms if have_one_base(name, form))])
