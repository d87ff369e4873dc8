"""How alike two definitions are, when only a short sketch of one is left: MinHash, with six bits a hash."""

from __future__ import annotations

import functools
import hashlib
import operator
import string
import struct
from collections import Counter
from collections.abc import Iterable

_LENGTH = 32
_DIGITS = string.ascii_letters + string.digits + "+/"
_NUMBERS = struct.Struct(f"<{_LENGTH}I")


def sketch(features: Iterable[str]) -> str:
    """The order of the features does not count, but how often each occurs does."""
    rows = [_hashes(word, repeat) for word, count in Counter(features).items() for repeat in range(count)]
    return "".join(_DIGITS[min(column) % len(_DIGITS)] for column in zip(*rows, strict=True))


def similarity(first: str, second: str) -> float:
    """An estimate of the share of their features that both have."""
    return sum(map(operator.eq, first, second)) / _LENGTH


@functools.lru_cache(maxsize=16384)
def _hashes(word: str, repeat: int) -> tuple[int, ...]:
    return _NUMBERS.unpack(hashlib.shake_128(f"{repeat} {word}".encode()).digest(_NUMBERS.size))
