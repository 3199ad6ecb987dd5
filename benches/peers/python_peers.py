"""Our own side of the cases that run through the Python package."""

from collections.abc import Callable
from typing import Any

import numpy as np
from classify_peers import estimator

import lineament

Work = Callable[[], np.ndarray]


def lbp(image: np.ndarray, points: int, radius: float, method: str) -> Work:
    return lambda: lineament.local_binary_pattern(image, points, radius, method)


def tan_triggs(image: np.ndarray) -> Work:
    return lambda: lineament.tan_triggs(image)


def lbph(image: np.ndarray) -> Work:
    descriptor = lineament.Descriptor("lbph").fit([image])
    return lambda: descriptor.transform([image])


def en_sps_ltp(image: np.ndarray) -> Work:
    descriptor = lineament.Descriptor("en-sps-ltp").fit([image])
    return lambda: descriptor.transform([image])


def hog(image: np.ndarray, block: int) -> Work:
    descriptor = lineament.HOG(block=block).fit([image])
    return lambda: descriptor.transform([image])


def gabor(image: np.ndarray) -> Work:
    return lambda: lineament.gabor_magnitudes(image)


def chi2(probes: np.ndarray, gallery: np.ndarray, metric: str) -> Work:
    return lambda: lineament.chi2_distances(probes, gallery)


def wpca(samples: np.ndarray, components: int) -> tuple[Callable[[], Any], Callable[..., Any]]:
    model = lineament.WPCA(components)
    return lambda: model.fit(samples), lambda fit: np.sqrt(fit.explained_variance_)


nearest = estimator(lambda _: lineament.NearestNeighbor("cosine"))
crc = estimator(lambda _: lineament.CRC())
ridge = estimator(lambda _: lineament.Ridge())
svm_linear = estimator(lambda _: lineament.SVM("linear", cost=1))
svm_rbf = estimator(lambda _: lineament.SVM("rbf"))
