"""The tenant file's spending caps: what may be written, and applying it."""

from pydantic import BaseModel, ConfigDict, Field

from bulkhead.adapters.wording import counted
from bulkhead.gateway.store.spend import MICROS_IN_A_DOLLAR, Budgets, Cap


class CapSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    dollars: float | None = Field(None, ge=0, le=1e9, strict=True)
    tokens: int | None = Field(None, ge=0, le=10**15)


def dollars(micros: int) -> str:
    is_small = 0 < micros < MICROS_IN_A_DOLLAR // 10
    return f"${micros / MICROS_IN_A_DOLLAR:,.{4 if is_small else 2}f}"


def describe_cap(cap: Cap) -> str:
    parts = [] if cap.micros is None else [dollars(cap.micros)]
    parts += [] if cap.tokens is None else [counted(cap.tokens, "token")]
    return " and ".join(parts) or "none"


def apply_cap(budgets: Budgets, subject: str, label: str, section: CapSection) -> list[str]:
    """Returns the plan's lines."""
    micros = None if section.dollars is None else round(section.dollars * MICROS_IN_A_DOLLAR)
    cap, old = Cap(micros, section.tokens), budgets.written(subject)
    if cap == old:
        return []
    budgets.set_cap(subject, cap)
    return [f"{'~' if old else '+'} monthly cap for {label}: {describe_cap(cap)}"]
