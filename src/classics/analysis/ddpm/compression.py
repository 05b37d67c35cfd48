"""Compare the DDPM codec's file sizes and errors with JPEG's and WebP's."""

import io

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from classics.analysis.ddpm.codelength import squared_error
from classics.analysis.ddpm.needs import needs_ddpm
from classics.analysis.measurement import Measurement, as_bytes, grid
from classics.codec import bitfile, coding
from classics.models.ddpm import DDPM

FILE_BYTES = 110
SHOWN = 8
QUALITIES = (0, 5, 10, 20, 40, 70)


def _round_trip(image: Tensor, kind: str, quality: int) -> tuple[int, Tensor]:
    """Save an image as JPEG or WebP, and return the file's size and the decoded image."""
    file, original = io.BytesIO(), Image.fromarray(as_bytes((image + 1) / 2))
    original.save(file, kind, quality=quality, optimize=True, method=6)
    pixels = np.atleast_3d(np.array(Image.open(file).convert(original.mode)))
    return file.getbuffer().nbytes, torch.from_numpy(pixels).permute(2, 0, 1).to(image.device) / 127.5 - 1


@needs_ddpm(
    images=32,
    passes=80,
    labels={
        "ours": "DDPM codec",
        "jpeg": "JPEG",
        "webp": "WebP",
        "bytes": "DDPM file (bytes)",
        "rmse": "DDPM file's RMSE",
        "webp_bytes": "WebP file nearest in size (bytes)",
        "webp_rmse": "WebP file's RMSE",
        "jpeg_bytes": "JPEG file nearest in size (bytes)",
        "jpeg_rmse": "JPEG file's RMSE",
        "lead_over_webp": "WebP's RMSE minus the DDPM codec's",
        "lead_over_jpeg": "JPEG's RMSE minus the DDPM codec's",
    },
)
def codec(net: DDPM, images: Tensor) -> Measurement:
    """Compress each image to about 110 bytes with the DDPM codec, WebP and JPEG, and measure the errors.

    Sizes are those of whole files. JPEG and WebP take the quality whose file is nearest in size. The picture's
    columns are the original, the codec at a quarter, half and all of its pieces, WebP, and JPEG.
    """
    pieces = min(bitfile.pieces_within(FILE_BYTES), coding.most_pieces(net))
    estimates = [coding.send(net, image, pieces)[1] for image in images]
    ours = {used: torch.stack([each[used] for each in estimates]) for used in estimates[0]}
    ours = {used: ((x + 1) * 127.5).round() / 127.5 - 1 for used, x in ours.items()}
    errors = {used: squared_error(images, x).sqrt() for used, x in ours.items()}
    series = {"ours": [[bitfile.size_of(used), each.mean().item()] for used, each in errors.items()]}
    samples = {"rmse": errors[pieces].tolist()}
    columns = [images, *(ours[max(used for used in ours if used <= pieces // share)] for share in (4, 2, 1))]
    for kind in ("webp", "jpeg"):
        files = [[_round_trip(image, kind, quality) for quality in range(71)] for image in images]
        series[kind] = [_mean_point(images, [each[quality] for each in files]) for quality in QUALITIES]
        nearest = [min(each, key=lambda file: abs(file[0] - bitfile.size_of(pieces))) for each in files]
        columns.append(torch.stack([decoded for _, decoded in nearest]))
        theirs = squared_error(images, columns[-1]).sqrt()
        samples |= {f"{kind}_bytes": [size for size, _ in nearest], f"{kind}_rmse": theirs.tolist()}
        samples[f"lead_over_{kind}"] = (theirs - errors[pieces]).tolist()
    image = grid((torch.stack(columns, 1)[:SHOWN].flatten(0, 1) + 1) / 2, 2 * len(columns))
    return Measurement({"bytes": bitfile.size_of(pieces)}, image=image, series=series, samples=samples)


def _mean_point(images: Tensor, files: list[tuple[int, Tensor]]) -> list[float]:
    """Return the files' mean size and mean RMSE."""
    sizes, decoded = zip(*files, strict=True)
    return [float(np.mean(sizes)), squared_error(images, torch.stack(decoded)).sqrt().mean().item()]
