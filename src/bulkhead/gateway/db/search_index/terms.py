"""Turns text in any script into the terms that it is found by."""

import string
import unicodedata
import zlib
from collections.abc import Iterator
from itertools import pairwise

import regex
from Stemmer import Stemmer

from bulkhead.gateway.db.search_index.stop_words import STOP_WORDS

CODE_BYTES = 4
_LONGEST_TEXT = 40_000
_LONGEST_TERM = 64

# Scripts that put no space between words or, in Korean, between a word and its particle.
_UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    r"&&[\p{L}\p{M}\p{Nl}]]"
)
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]*"
_TOKEN = regex.compile(rf"({_UNSPACED}+)|({_SPACED}(?:'{_SPACED})?)", regex.V1)
_CHARACTER = regex.compile(r"\X")
_WORD_BY_ITSELF = regex.compile(r"[\p{Han}\p{Hangul}]")
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Hebrew}\p{Arabic}])\p{Mn}+")
_INVISIBLE = regex.compile(r"[\N{SOFT HYPHEN}\N{ZERO WIDTH JOINER}\p{Variation_Selector}]")

# A word's language is unknown, so its script chooses the stemmer.
_SCRIPT = regex.compile(
    r"(?P<russian>\p{Cyrillic})|(?P<greek>\p{Greek})|(?P<arabic>\p{Arabic})"
    r"|(?P<hindi>\p{Devanagari})|(?P<english>)"
)


def terms_of(text: str, *, asking: bool = False) -> list[str]:
    """In the order of the text, with repeats. `asking` is for a query."""
    terms: list[str] = []
    for run, word in _TOKEN.findall(_fold(text[:_LONGEST_TEXT])):
        if asking and len(_CHARACTER.findall(run)) == 2 and STOP_WORDS.isdisjoint(run):
            terms.append(run)  # One word, which should not find every text with half of it.
        elif run:
            terms.extend(_characters_and_pairs(run))
        else:
            terms.extend(_stems(word))
    return [term[:_LONGEST_TERM] for term in terms if term]


def code_of(term: str) -> int:
    """What the index holds of a term."""
    return zlib.crc32(term.encode())


class TermPacker(dict[str, bytes]):
    """Packs texts as the codes of their terms. It remembers words, so keep none for long."""

    def __init__(self) -> None:
        self._english = Stemmer("english", maxCacheSize=0)

    def pack(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, text[:_LONGEST_TEXT].split()))

    def __missing__(self, written: str) -> bytes:
        word = written.strip(string.punctuation).lower()
        if not (word.isascii() and word.isalnum()):
            packed = b"".join(map(_packed, terms_of(written)))
        elif word in STOP_WORDS:
            packed = b""
        else:  # As `terms_of` would have it, and several times as fast.
            packed = _packed(self._english.stemWord(word)[:_LONGEST_TERM])
        self[written] = packed
        return packed


def _packed(term: str) -> bytes:
    return code_of(term).to_bytes(CODE_BYTES, "little")


def _fold(text: str) -> str:
    """Case, accents and character width make no difference."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", _INVISIBLE.sub("", text)).casefold()
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed)).replace("’", "'")


def _stems(word: str) -> Iterator[str]:
    if word in STOP_WORDS:
        return
    # An apostrophe parts two words, as in "l'équipe", unless it makes a possessive.
    for part in word.removesuffix("'s").split("'"):
        if part not in STOP_WORDS:
            yield _stemmer(part).stemWord(part)


def _stemmer(word: str) -> Stemmer:
    """A shared one would not be safe across threads, and its cache would hold people's words."""
    script = _SCRIPT.match(word)
    assert script is not None  # The last alternative matches anything.
    return Stemmer(script.lastgroup, maxCacheSize=0)


def _characters_and_pairs(run: str) -> Iterator[str]:
    characters = _CHARACTER.findall(run)
    for character in characters:
        if character not in STOP_WORDS and _WORD_BY_ITSELF.match(character):
            yield character
    for first, second in pairwise(characters):
        if not (first in STOP_WORDS and second in STOP_WORDS):
            yield first + second
