"""Money, tokens and caps in words."""

from bulkhead.adapters.wording import counted
from bulkhead.gateway.services.spend.queries import MICROS_IN_A_DOLLAR, Amount, Cap


def dollars(micros: int) -> str:
    is_small = 0 < micros < MICROS_IN_A_DOLLAR // 10
    return f"${micros / MICROS_IN_A_DOLLAR:,.{4 if is_small else 2}f}"


def describe_cap(cap: Cap) -> str:
    parts = [] if cap.micros is None else [dollars(cap.micros)]
    parts += [] if cap.tokens is None else [counted(cap.tokens, "token")]
    return " and ".join(parts) or "none"


def describe_amount(amount: Amount) -> str:
    tokens = counted(amount.tokens, "token")
    if amount.tokens and amount.unpriced_tokens == amount.tokens:
        return f"{tokens}, at no known price"
    unpriced = f" ({amount.unpriced_tokens:,} at no known price)" if amount.unpriced_tokens else ""
    return f"{tokens}{unpriced}, {dollars(amount.micros)}"
