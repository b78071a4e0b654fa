"""Draws the benchmark's JPEG files. Takes their folder and their number."""

import sys
from pathlib import Path

import cv2
import numpy as np

HEIGHT, WIDTH = 375, 500
CLASSES = 10
QUALITY = 90
SIDE = 2048


def main() -> None:
    folder, count = Path(sys.argv[1]), int(sys.argv[2])
    random = np.random.default_rng(1)

    # As in a photograph, the finer a detail is, the fainter.
    scene = np.full((SIDE, SIDE, 3), 128, np.float32)
    for side in (8, 32, 128, 512, SIDE):
        noise = random.normal(size=(side, side, 1)) + random.normal(scale=0.3, size=(side, side, 3))
        scene += cv2.resize(noise.astype(np.float32), (SIDE, SIDE)) * 80 / side**0.35
    pixels = scene.clip(0, 255).astype(np.uint8)

    for index in range(count):
        top, left = random.integers(SIDE - HEIGHT), random.integers(SIDE - WIDTH)
        path = folder / str(index % CLASSES) / f"{index}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(path), pixels[top : top + HEIGHT, left : left + WIDTH], [cv2.IMWRITE_JPEG_QUALITY, QUALITY])


main()
