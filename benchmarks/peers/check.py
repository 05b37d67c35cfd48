"""Finding damaged images with Pillow. Tuned decodes JPEGs at an eighth of their size, on all cores."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

TUNED = sys.argv[1] == "tuned"


def look(path: Path) -> None:
    try:
        with Image.open(path) as image:
            if TUNED:
                image.draft(None, (max(1, image.width // 8), max(1, image.height // 8)))
            image.load()
    except OSError as error:
        print(path, error)


if __name__ == "__main__":
    paths = Path(json.loads(sys.argv[2])["folder"]).glob("*/*")
    list(ThreadPoolExecutor(os.cpu_count()).map(look, paths) if TUNED else map(look, paths))
