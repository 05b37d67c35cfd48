"""Fit the ImageNet nets to small images, and scale their channels for small machines."""

from classics.errors import UserError

LARGEST_SMALL_IMAGE = 64  # up to this side, a net takes its 32-pixel form
MAX_WIDTH = 8


def is_small(image_size: int) -> bool:
    """Return whether a net takes its 32-pixel form for images with this side."""
    return image_size <= LARGEST_SMALL_IMAGE


def scaled(channels: int, width: float) -> int:
    """Return `channels` times `width`, rounded to an even number so that it still splits into two groups."""
    if not 0 < width <= MAX_WIDTH:
        raise UserError(f"model.width={width} multiplies every layer's channels. Keep it above 0, up to {MAX_WIDTH}.")
    return max(2, 2 * round(channels * width / 2))
