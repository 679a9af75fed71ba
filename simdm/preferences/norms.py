"""Weighted L-norms: U(s) = (sum of (w_m s_m)^p)^(1/p), and max of w_m s_m for p = inf."""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer

from simdm.arrays import Matrix, kernel

_NAMED = {"chebyshev": math.inf, "inf": math.inf, "linear": 1.0, "euclidean": 2.0}


def _read_norm(given: Any) -> Any:
    return _NAMED.get(given.lower(), given) if isinstance(given, str) else given


# JSON has no infinity, so the Chebyshev norm goes by its name in scenarios and logs.
Norm = Annotated[
    float,
    Field(ge=1, allow_inf_nan=True),
    BeforeValidator(_read_norm),
    PlainSerializer(lambda p: "chebyshev" if p == math.inf else p),
]


@kernel
def l_norms(weights: Matrix, scaled: Matrix, p: float) -> Matrix:
    """U under each row of weights, of each row of scaled objectives: (weights, solutions).

    What is better than the ideal counts as the ideal.
    """
    columns = np.maximum(scaled.T, 0.0).copy()
    costs = np.zeros((len(weights), len(scaled)))
    for i in range(len(weights)):
        cost = costs[i]
        for m in range(len(columns)):
            weight, column = weights[i, m], columns[m]
            if p == 1.0:
                for j in range(len(cost)):
                    cost[j] += weight * column[j]
            else:
                for j in range(len(cost)):
                    cost[j] = max(cost[j], weight * column[j])
        if 1.0 < p < math.inf:
            for j in range(len(cost)):
                if cost[j] > 0.0:
                    # Dividing by the largest term keeps a high power from underflowing.
                    total = 0.0
                    for m in range(len(columns)):
                        total += (weights[i, m] * columns[m, j] / cost[j]) ** p
                    cost[j] *= total ** (1.0 / p)
    return costs
