"""What the built-in kernels must give, from their definitions and in NumPy alone."""

from dataclasses import dataclass
from typing import Callable

import numpy as np


def shifted(picture: np.ndarray, reach: int) -> dict[tuple[int, int], np.ndarray]:
    """By (down, right): each pixel's neighbour at that offset, with the edge repeated."""
    height, width = picture.shape[:2]
    padded = np.pad(picture, [(reach, reach)] * 2 + [(0, 0)] * (picture.ndim - 2), mode="edge")
    sides = range(2 * reach + 1)
    return {(y - reach, x - reach): padded[y : y + height, x : x + width] for y in sides for x in sides}


def correlated(picture: np.ndarray, weights: np.ndarray) -> np.ndarray:
    reach = len(weights) // 2
    total = np.zeros(picture.shape, np.int32)
    for (y, x), neighbours in shifted(picture, reach).items():
        total += int(weights[y + reach, x + reach]) * neighbours.astype(np.int32)
    return total


def sepia(picture: np.ndarray) -> np.ndarray:
    return np.minimum(picture @ np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]]).T, 255)


def grey(picture: np.ndarray) -> np.ndarray:
    return picture @ np.array([0.299, 0.587, 0.114])


def grey_gamma(picture: np.ndarray) -> np.ndarray:
    samples = picture / 255
    light = np.where(samples <= 0.04045, samples / 12.92, ((samples + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]
    return 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def gaussian(picture: np.ndarray) -> np.ndarray:
    return (correlated(picture, np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1])) + 128) // 256


def sobel(picture: np.ndarray) -> np.ndarray:
    return correlated(picture, np.outer([1, 2, 1], [-1, 0, 1]))


def median(picture: np.ndarray) -> np.ndarray:
    return np.sort(np.stack(list(shifted(picture, 1).values()), axis=-1), axis=-1)[..., 4]


def histogram(picture: np.ndarray) -> np.ndarray:
    return np.bincount(picture.ravel(), minlength=256)


@dataclass
class Reference:
    compute: Callable[[np.ndarray], np.ndarray]
    takes_colour: bool = False
    tolerance: float = 0  # Half a step of it is the rounding of a real to a byte.

    def noise(self, width: int, height: int, seed: int) -> np.ndarray:
        shape = (height, width, 3) if self.takes_colour else (height, width)
        return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)

    def is_met(self, picture: np.ndarray, output: np.ndarray) -> bool:
        wanted = self.compute(picture)
        return output.size == wanted.size and np.abs(output.reshape(wanted.shape) - wanted.astype(np.float64)).max() <= self.tolerance


REFERENCES = {
    "sepia": Reference(sepia, True, 0.501),
    "grey": Reference(grey, True, 0.505),
    "grey-gamma": Reference(grey_gamma, True, 0.61),
    "gaussian": Reference(gaussian, True),
    "gaussian-grey": Reference(gaussian),
    "sobel": Reference(sobel),
    "median": Reference(median),
    "histogram": Reference(histogram),
}
