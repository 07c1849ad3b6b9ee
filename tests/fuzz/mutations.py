"""Random mutations of a valid input."""

from collections.abc import Sequence
from random import Random

GENERIC_TOKENS = [
    *(bytes([byte]) for byte in b"\0\1\t\n\r\x0b\x0c\x1a\x1c \"#&',-.0123456789:;<=>[\\]{|}\x85\xa0\xc3\xff"),
    *(text.encode() for text in "\ufeff\u2028\u200b\u0301\x85\xa0²٣İßé𝄞\uffff"),
    *(b"\r\n", b"\n\n", b'""', b"\xed\xa0\x80", b"\xff\xfe", b"-1", b"1e999", b"9" * 20, b"9" * 5000),
]


def mutate_input(data: bytes, tokens: Sequence[bytes], rng: Random, max_repeats: int) -> bytes:
    """Replace random byte ranges of `data`, and occasionally truncate it.

    `tokens` are the format's syntax. Repeating them `max_repeats` times reveals superlinear running time.
    """
    for _ in range(rng.choice([1, 1, 2, 3, 5, 12])):
        start = rng.randint(0, len(data))
        end = min(start + rng.choice([0, 0, 1, 1, 2, 5, 20, 100]), len(data))
        replacement = _choose_replacement(data, data[start:end], tokens or GENERIC_TOKENS, rng, max_repeats)
        data = data[:start] + replacement + data[end:]
    return data[: rng.randint(0, len(data))] if rng.random() < 0.05 else data


def _choose_replacement(data: bytes, original: bytes, tokens: Sequence[bytes], rng: Random, max_repeats: int) -> bytes:
    copy_start = rng.randint(0, len(data))
    weights = {
        b"": 2,
        original * 2: 1,
        rng.randbytes(len(original) or 1): 1,
        data[copy_start : copy_start + rng.randint(1, 60)]: 2,
        rng.choice(GENERIC_TOKENS): 4,
        rng.choice(tokens): 8,
        b"".join(rng.choices(tokens, k=rng.randint(1, 3))) * rng.choice([2, max_repeats]): 3,
    }
    return rng.choices(list(weights), list(weights.values()))[0]
