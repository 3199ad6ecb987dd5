"""Peers of lineament-classify. A classifier's work is to fit and then predict."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import pairwise as measures
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVC

Work = Callable[[], np.ndarray]


def compare_histograms(probes: np.ndarray, gallery: np.ndarray, metric: str) -> Work:
    """OpenCV's symmetric chi-square is twice ours."""
    method, factor = {
        "chi2": (cv2.HISTCMP_CHISQR_ALT, -0.5),
        "intersection": (cv2.HISTCMP_INTERSECT, 1.0),
    }[metric]
    return lambda: (
        factor * np.array([[cv2.compareHist(a, b, method) for b in gallery] for a in probes])
    )


def pairwise(probes: np.ndarray, gallery: np.ndarray, metric: str) -> Work:
    """Similarities, so distances are negated."""
    return {
        "chi2": lambda: measures.additive_chi2_kernel(probes, gallery),
        "cosine": lambda: measures.cosine_similarity(probes, gallery),
        "euclidean": lambda: -measures.euclidean_distances(probes, gallery),
        "intersection": lambda: np.array(
            [np.minimum(probe, gallery).sum(axis=1) for probe in probes]
        ),
        "l1": lambda: -measures.manhattan_distances(probes, gallery),
    }[metric]


def estimator(make: Callable[[np.ndarray], Any]) -> Callable[..., Work]:
    """A peer from an estimator whose parameters are chosen off the clock."""

    def peer(training: np.ndarray, labels: np.ndarray, probes: np.ndarray) -> Work:
        model = make(training)
        return lambda: model.fit(training, labels).predict(probes)

    return peer


def _variance(samples: np.ndarray) -> float:
    return float(samples.var(axis=0).sum())


nearest = estimator(lambda _: KNeighborsClassifier(1, metric="cosine"))
ridge = estimator(lambda x: RidgeClassifier(0.3 * _variance(x) * len(x) / min(x.shape)))
svm_linear = estimator(lambda _: LinearSVC(random_state=0))
svm_rbf = estimator(lambda x: SVC(gamma=1 / _variance(x)))


def crc(training: np.ndarray, labels: np.ndarray, probes: np.ndarray) -> Work:
    """CRC-RLS, solved in the smaller of its two spaces."""

    def work() -> np.ndarray:
        atoms, targets = normalize(training), normalize(probes)
        size = min(atoms.shape)
        penalty = np.eye(size, dtype=np.float32) * (0.5 * len(atoms) / size)
        if len(atoms) == size:
            codes = np.linalg.solve(atoms @ atoms.T + penalty, atoms @ targets.T)
        else:
            codes = atoms @ np.linalg.solve(atoms.T @ atoms + penalty, targets.T)
        classes, ratios = np.unique(labels), []
        for label in classes:
            part = codes[labels == label]
            residuals = targets.T - atoms[labels == label].T @ part
            ratios.append((residuals**2).sum(axis=0) / (part**2).sum(axis=0))
        return classes[np.argmin(ratios, axis=0)]

    return work
