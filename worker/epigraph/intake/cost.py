"""What tokens cost, at the prices that the settings give."""

from epigraph.settings import Settings
from epigraph.storage.results import Spending

_TOKENS_PRICED = 1_000_000


def cost_of(spent: Spending, settings: Settings) -> float | None:
    """None if no price is given. Tokens of a kind that has no price count as free."""
    given = settings.input_price, settings.output_price, settings.embedding_price
    if given == (None, None, None):
        return None
    per_input, per_output, per_embedded = (price or 0 for price in given)
    per_cached = per_input if settings.cached_input_price is None else settings.cached_input_price

    def chat(sent: int, cached: int, received: int) -> float:
        return (sent - cached) * per_input + cached * per_cached + received * per_output

    in_full = chat(spent.input_tokens, spent.cached_tokens, spent.output_tokens)
    batched = chat(spent.batch_input_tokens, spent.batch_cached_tokens, spent.batch_output_tokens)
    total = in_full - batched * settings.batch_discount + spent.embedding_tokens * per_embedded
    return round(total / _TOKENS_PRICED, 6)
