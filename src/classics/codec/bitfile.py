"""Write and read the file of `classics send`, format 1. Numbers are big-endian.

Header, 9 bytes: 0xDD, the format, three bytes of the weights' hash, the number of pieces (2), and a check (2).
Then two bytes for each piece, with a check after every 16 pieces and after the last. A check is the CRC-16/CCITT
of all the file before it, without the earlier checks. So damage is found even in a file that is cut short, up to its
last check.
"""

import math
import struct
from binascii import crc_hqx
from collections.abc import Sequence
from dataclasses import dataclass

from classics.errors import UserError

MAGIC, FORMAT = 0xDD, 1
HEADER = struct.Struct(">BB3sH")
PER_CHECK = 16
MAX_PIECES = 0xFFFF
CRC_START = 0xFFFF


def size_of(pieces: int) -> int:
    """Return the size in bytes of a file with this many pieces."""
    checks = 1 + math.ceil(pieces / PER_CHECK)
    return HEADER.size + 2 * pieces + 2 * checks


def pieces_within(size: int) -> int:
    """Return the most pieces that fit into a file of `size` bytes."""
    blocks, rest = divmod(size - size_of(0), 2 * PER_CHECK + 2)
    return min(MAX_PIECES, blocks * PER_CHECK + max(0, rest - 2) // 2)


def pack(indices: Sequence[int], weights: bytes) -> bytes:
    """Return the file for these candidate indices. `weights` is the hash of the net that chose them."""
    parts = [HEADER.pack(MAGIC, FORMAT, weights, len(indices))]
    for start in range(0, len(indices), PER_CHECK):
        block = indices[start : start + PER_CHECK]
        parts.append(struct.pack(f">{len(block)}H", *block))
    content, check = b"", CRC_START
    for part in parts:
        check = crc_hqx(part, check)
        content += part + check.to_bytes(2)
    return content


@dataclass(frozen=True)
class Message:
    """The candidate indices that a file holds, and how many the sender wrote."""

    indices: list[int]
    sent: int  # more than there are indices if the file was cut short


def unpack(content: bytes, weights: bytes, name: str) -> Message:
    """Read a file, whole or cut short. Refuse it if it is damaged, or was made with other `weights`."""
    if len(content) < size_of(0) or content[0] != MAGIC:
        raise UserError(f"{name} is not a file of `classics send`, or lacks even its {size_of(0)}-byte header.")
    _, version, made_with, sent = HEADER.unpack_from(content)
    if version != FORMAT:
        raise UserError(f"{name} is damaged, or has format {version}: this version of classics reads format {FORMAT}.")
    indices: list[int] = []
    start, check = 0, CRC_START
    for length in (HEADER.size, *(2 * min(PER_CHECK, sent - done) for done in range(0, sent, PER_CHECK))):
        part, stated = content[start : start + length], content[start + length : start + length + 2]
        check = crc_hqx(part, check)
        if not check.to_bytes(2).startswith(stated):
            raise UserError(f"{name} is damaged, somewhere from byte {start} to byte {start + length + 1}.")
        if start > 0:  # past the header
            indices += struct.unpack_from(f">{len(part) // 2}H", part)
        start += length + 2
    if len(content) > start:
        raise UserError(f"{name} is damaged: it should end after {start} bytes.")
    if made_with != weights[:3]:
        raise UserError(f"{name} was made with other weights. Give the weights= that `classics send` had.")
    return Message(indices, sent)
