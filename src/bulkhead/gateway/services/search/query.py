"""Makes a query of any text. Nothing in it is an operator."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from bulkhead.gateway.db.search_index.terms import terms_of

_MOST_CHARACTERS = 40_000
"""The longest message that a platform carries."""
_MOST_TERMS = 48
_PIECE = re.compile(r"\S.{0,798}(?:\s|$)|\S.{0,799}", re.DOTALL)
"""As much as a small model reads at once, ending with a word where it can."""

_SMALL_TALK = frozenset(
    terms_of("""
        hello hi hey hiya howdy yo greetings good morning afternoon evening night bye goodbye
        thanks thank thx cheers please sorry welcome ok okay yes yeah yep sure nope lol
        great nice cool fine awesome perfect got going everyone folks
        hola gracias buenos buenas bonjour salut merci hallo danke guten ciao grazie olá obrigado
        привет здравствуйте спасибо مرحبا شكرا नमस्ते
        你好 您好 谢谢 謝謝 早上好 안녕하세요 감사합니다
        こんにちは おはようございます ありがとうございます
    """)
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
# "May" is a month only after a preposition or beside a number.
_MAY = r"(?:(?<=\bin )|(?<=\bof )|(?<=\d ))may|may(?=,? \d)"
_MONTH = re.compile(rf"\b(?:{'|'.join(_MAY if name == 'may' else name for name in _MONTHS)})\b")
_DAY = r"\b(\d\d?)(?:st|nd|rd|th)?\b"
_DAY_BY_A_MONTH = re.compile(rf"{_DAY} (?:of )?{_MONTH.pattern}|{_MONTH.pattern} {_DAY}")
_DAYS_TO_TELL = 7


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: tuple[str, ...]
    months: frozenset[int]
    days: frozenset[int]
    automatic: bool
    """Nobody asked for a search: the text is a message, and recall has to be worth its room."""

    @classmethod
    def parse(cls, text: str, *, automatic: bool) -> Self:
        text = _ends(text, _MOST_CHARACTERS)
        terms = list(dict.fromkeys(terms_of(text, asking=True)))
        if automatic:
            terms = [term for term in terms if term not in _SMALL_TALK]
        if len(terms) > _MOST_TERMS:
            terms = terms[: _MOST_TERMS // 2] + terms[-_MOST_TERMS // 2 :]
        months = frozenset(_MONTHS.index(name) + 1 for name in _MONTH.findall(text.lower()))
        dated = _DAY_BY_A_MONTH.findall(text.lower()) if months else []
        days = frozenset(int(before or after) for before, after in dated)
        return cls(text, tuple(terms), months, days, automatic)

    def pieces(self) -> list[str]:
        """All of it, to be embedded."""
        return [piece.strip() for piece in _PIECE.findall(self.text)]

    def names(self, speaker: str) -> bool:
        return any(term in self.terms for term in terms_of(speaker))

    def dates(self, moment: datetime) -> bool:
        return moment.month in self.months

    def names_a_day_before(self, moment: datetime) -> bool:
        """People tell of a thing on its day, or in the week after."""
        return self.dates(moment) and any(
            0 <= moment.day - day <= _DAYS_TO_TELL for day in self.days
        )


def _ends(text: str, most: int) -> str:
    """Of a long text it keeps both ends, since that is where people put the question."""
    half = (most - 1) // 2
    return text if len(text) <= most else f"{text[:half]} {text[-half:]}"
