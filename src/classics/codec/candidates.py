"""Generate the pseudo-random noise that the codec's sender and receiver share.

It is integer arithmetic on the output of SHAKE-128 (FIPS 202), so it is the same on every device and under every
version of every library. A piece's 65,536 candidates are the windows of one long sequence, so that one FFT scores
them all. Fixed random signs keep neighbouring windows from scoring alike on a smooth target.
"""

import hashlib
import math

import numpy as np

COUNT = 2**16  # candidates for each piece
_TERMS = 8  # bytes in the sum behind each number, which is then close to normal


def _bytes(name: str, count: int) -> np.ndarray:
    return np.frombuffer(hashlib.shake_128(name.encode()).digest(count), np.uint8)


def normal(name: str, count: int) -> np.ndarray:
    """Return nearly normal numbers, seeded by `name`. A longer draw begins with the shorter one."""
    sums = _bytes(name, _TERMS * count).reshape(count, _TERMS).sum(1, dtype=np.int64)
    return (sums - 127.5 * _TERMS) / math.sqrt(_TERMS * (256**2 - 1) / 12)


def groups(step: int, dimensions: int, count: int) -> list[np.ndarray]:
    """Split the image's dimensions at random into `count` groups, one for each of this step's pieces."""
    order = np.argsort(_bytes(f"groups {step}", 8 * dimensions).view(">u8"), kind="stable")
    return [order[index::count] for index in range(count)]


def _signs(piece: int, size: int) -> np.ndarray:
    return np.where(_bytes(f"signs {piece}", size) < 128, 1, -1)


def candidate(piece: int, index: int, size: int) -> np.ndarray:
    """Return candidate number `index` for a piece: a vector of `size` noise values."""
    return normal(f"piece {piece}", index + size)[index:] * _signs(piece, size)


def best(piece: int, target: np.ndarray) -> int:
    """Return the index of the candidate with the largest dot product with `target`."""
    size = len(target)
    length = 2 ** (COUNT + size).bit_length()  # a power of two, long enough that no window wraps around
    sequence = np.fft.rfft(normal(f"piece {piece}", COUNT + size - 1), length)
    scores = np.fft.irfft(sequence * np.fft.rfft(target * _signs(piece, size), length).conj(), length)
    return int(scores[:COUNT].argmax())
