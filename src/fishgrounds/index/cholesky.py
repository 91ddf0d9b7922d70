"""Symmetric positive definite matrices."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_solve, lapack

from fishgrounds.geo.sphere import Floats


@dataclass(frozen=True)
class Cholesky:
    """
    >>> factor = Cholesky.of(np.array([[4.0, 2.0], [2.0, 2.0]]))
    >>> factor.inverse().tolist(), round(float(np.exp(factor.log_determinant)), 9)
    ([[0.5, -0.5], [-0.5, 1.0]], 4.0)
    """

    lower: Floats

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        lower, failure = lapack.dpotrf(matrix.T, lower=True)  # the transpose is in LAPACK's order
        if failure:
            raise np.linalg.LinAlgError("The matrix is not positive definite.")
        return cls(lower)

    @property
    def log_determinant(self) -> float:
        return 2 * float(np.log(self.lower.diagonal()).sum())

    def solve(self, right: Floats) -> Floats:
        return cho_solve((self.lower, True), right, check_finite=False)

    def inverse(self) -> Floats:
        triangle, _ = lapack.dpotri(self.lower, lower=True)
        inverse = triangle.T + triangle
        np.fill_diagonal(inverse, triangle.diagonal())
        return np.ascontiguousarray(inverse)
