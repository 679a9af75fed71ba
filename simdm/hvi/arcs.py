"""Two objectives: the level curve HVI = eps, and the normal mass on either side of it.

The curve is a chain of arcs (A - y1)(B - y2) = C. With z the standardised objectives,
u = sqrt(2 - 2 rho) and v = sqrt(2 + 2 rho), t = (z1 - z2) / u and w = (z1 + z2) / v are independent
standard normals. In standardised A, B and C an arc is the concave function

    w = G(t) = [A + B - sqrt((u t - A + B)^2 + 4 C)] / v,

and P(HVI > eps) is the sum over the arcs of the integral of phi(t) Phi(G(t)) dt.
"""

import math
from heapq import heappop, heappush

import numpy as np

from simdm.arrays import Matrix, Vector, kernel

ABOVE, BELOW, DENSITY = 1, -1, 0
"""What to compute: P(HVI > eps), P(HVI <= eps), or the density at eps."""

Arc = tuple[float, float, float, float, float]  # A, B, C, u, v

_MOST_NODES = 10
_NODES, _WEIGHTS = np.zeros((2, _MOST_NODES + 1, _MOST_NODES))
for _n in range(1, _MOST_NODES + 1):
    _NODES[_n, :_n], _WEIGHTS[_n, :_n] = np.polynomial.legendre.leggauss(_n)
_ROOT_2PI = math.sqrt(2 * math.pi)


@kernel
def staircase(points: Matrix, ref: Vector) -> Matrix:
    """The non-dominated points inside the box, from (-inf, r2) to (r1, -inf)."""
    steps = np.empty((len(points) + 2, 2))
    steps[0, 0], steps[0, 1], n = -np.inf, ref[1], 0
    for k in np.argsort(points[:, 0], kind="mergesort"):
        if points[k, 0] < ref[0] and points[k, 1] < steps[n, 1]:
            n += points[k, 0] > steps[n, 0]
            steps[n, 0], steps[n, 1] = points[k, 0], points[k, 1]
    steps[n + 1, 0], steps[n + 1, 1] = ref[0], -np.inf
    return steps[: n + 2]


@kernel
def level_curve(steps: Matrix, eps: float) -> Matrix:
    """A row (A, B, C, y1, y2) for each of the 2n + 1 arcs, where y is the arc's end.

    A point on an arc dominates steps i + 1 to j, and gains a rectangle less what they `covered`.
    """
    a, b, n = steps[:, 0], steps[:, 1], len(steps) - 2
    arcs = np.empty((2 * n + 1, 5))
    i, j, covered = 0, 0, 0.0
    for arc in arcs:
        right, top, area = a[j + 1], b[i], eps + covered
        arc[0], arc[1], arc[2] = right, top, area
        if i == n:
            arc[3], arc[4] = right, -np.inf
        elif j < n and (right - a[i + 1]) * (top - b[j + 1]) <= area:
            arc[3], arc[4] = right - area / (top - b[j + 1]), b[j + 1]
            covered += (a[j + 2] - right) * (top - b[j + 1])
            j += 1
        else:
            arc[3], arc[4] = a[i + 1], top - area / (right - a[i + 1])
            covered -= (right - a[i + 1]) * (top - b[i + 1])
            i += 1
            covered = max(covered, 0.0) if i < j else 0.0
    return arcs


@kernel
def _height(arc: Arc, t: float) -> tuple[float, float]:
    """G(t), in the form that does not cancel, and the square root in it."""
    a, b, c, u, v = arc
    root = math.sqrt((u * t - a + b) ** 2 + 4 * c)
    if a + b > 0:
        return ((2 * a - u * t) * (2 * b + u * t) - 4 * c) / (v * (a + b + root)), root
    return (a + b - root) / v, root


@kernel
def _nearest(low: float, high: float, intercept: float, slope: float) -> float:
    """Half the squared distance from the origin to {low <= t <= high, w <= intercept + slope t}."""
    t = min(max(-slope * min(intercept, 0.0) / (1 + slope * slope), low), high)
    return (t * t + min(intercept + slope * t, 0.0) ** 2) / 2


@kernel
def _is_vast(low: float, high: float) -> bool:
    """Whether the panel is so wide that rounding at its far end would swamp its near end."""
    return high - low > 1e6 * (1 + max(low, -high, 0.0))


@kernel
def _depth(arc: Arc, low: float, high: float, side: int) -> float:
    """A d such that the integrand is below exp(-d) on the panel: G is between chord and tangent."""
    if _is_vast(low, high):
        return _nearest(low, high, 0.0, 0.0)
    a, b, _, u, v = arc
    depth = 0.0
    if side != BELOW:
        middle = (low + high) / 2
        g, root = _height(arc, middle)
        slope = -u * (u * middle - a + b) / (v * root) if root > 0 else 0.0
        depth = _nearest(low, high, g - slope * middle, slope)
    if side != ABOVE:
        g = _height(arc, low)[0]
        slope = (_height(arc, high)[0] - g) / (high - low)
        depth = max(depth, _nearest(low, high, slope * low - g, -slope))
    return depth


@kernel
def _roughness(arc: Arc, low: float, high: float, side: int, depth: float) -> float:
    """An r such that n Gauss-Legendre nodes leave a relative error near (r / 5)^(2n)."""
    a, b, c, u, v = arc
    least, most, fall, curvature = np.inf, -np.inf, 0.0, 0.0
    for t, stencil in ((low, 1), ((low + high) / 2, -2), (high, 1)):
        g = _height(arc, t)[0]
        g = -abs(g) if side == DENSITY else side * g
        least, most = min(least, g), max(most, g)
        drop = (t * t + min(g, 0.0) ** 2) / 2 - depth
        fall, curvature = max(fall, drop), curvature + stencil * drop
    rounding = 1e-13 * depth
    roughness = max(fall / (5 + rounding), math.sqrt(abs(curvature) / (0.6 + rounding)))
    if rounding > 1:
        return roughness
    roughness = max(roughness, (high - low) / 1.5)
    if least > 8:  # Phi is 1 throughout.
        return roughness
    if c > 1e-22 * v * v or side == DENSITY:
        to_branch_point = math.sqrt((u * (low + high) / 2 - a + b) ** 2 + 4 * c) / u
        roughness = max(roughness, 1.25 * (high - low) / to_branch_point)
    return max(roughness, (most - least) / 1.5)


@kernel
def _panel(arc: Arc, low: float, high: float, side: int, depth: float, nodes: int) -> float:
    """The integral over a smooth panel, times exp(depth)."""
    total, half = 0.0, (high - low) / 2
    for k in range(nodes):
        t = low + half * (1 + _NODES[nodes, k])
        g, root = _height(arc, t)
        exponent = depth - t * t / 2
        if side == DENSITY:
            value = math.exp(exponent - g * g / 2) * 2 / (_ROOT_2PI * arc[4] * root)
        elif side * g > -25:
            value = math.exp(exponent) * math.erfc(-side * g / math.sqrt(2.0)) / 2
        else:
            x = abs(g)  # Laplace's continued fraction for Phi / phi.
            mills = 1 / (x + 1 / (x + 2 / (x + 3 / (x + 4 / (x + 5 / x)))))
            value = math.exp(exponent - g * g / 2) * mills / _ROOT_2PI
        total += _WEIGHTS[nodes, k] * value
    return total * half / _ROOT_2PI


@kernel
def _cut(low: float, high: float) -> float:
    if not _is_vast(low, high):
        return (low + high) / 2
    if low < 0 < high:
        return 0.0
    return 2 * low + 1.4 if low >= 0 else 2 * high - 1.4


@kernel
def _log_integral(
    curve: Matrix, mean: Vector, std: Vector, rho: float, side: int, accuracy: float
) -> float:
    """Split or integrate the heaviest panel left, until the rest weigh exp(-accuracy) of the sum.

    So the work goes where the mass is, however far out in the tails that may be.
    """
    u, v = math.sqrt(2 - 2 * rho), math.sqrt(2 + 2 * rho)
    arcs = [(0.0, 0.0, 0.0, u, v) for _ in range(0)]
    panels = [(0.0, 0.0, 0.0, 0) for _ in range(0)]
    start = -np.inf
    for row in curve:
        end = ((row[3] - mean[0]) / std[0] - (row[4] - mean[1]) / std[1]) / u
        # These two limits keep squares finite, and touch no probability above exp(-1e150).
        end = min(max(end, -1e120), 1e120)
        a, b = (row[0] - mean[0]) / std[0], (row[1] - mean[1]) / std[1]
        arc = (a, b, min(row[2] / std[0] / std[1], 1e200), u, v)
        bend = (a - b) / u
        # A bend that is sharp for the length of its arc is made the edge of a panel.
        sharp = start < bend < end and 4 * math.sqrt(arc[2]) < u * (end - start)
        for stop in (bend if sharp else start, end):
            if stop > start:
                heappush(panels, (_depth(arc, start, stop, side), start, stop, len(arcs)))
                start = stop
        arcs.append(arc)

    total, scale, enough = 0.0, 0.0, np.inf  # The integral so far is total * exp(-scale).
    while panels and panels[0][0] < enough:
        depth, low, high, index = heappop(panels)
        arc, cut = arcs[index], _cut(low, high)
        roughness = np.inf if _is_vast(low, high) else _roughness(arc, low, high, side, depth)
        if roughness > 1 and min(cut - low, high - cut) > 1e-14 * abs(cut) + 1e-30:
            heappush(panels, (_depth(arc, low, cut, side), low, cut, index))
            heappush(panels, (_depth(arc, cut, high, side), cut, high, index))
            continue
        if depth > 1e13:  # Every other term of the logarithm is lost in rounding.
            return -depth
        wanted = min(enough - depth, accuracy) / (2 * math.log(5 / min(roughness, 1.0)))
        part = _panel(arc, low, high, side, depth, min(int(wanted) + 1, _MOST_NODES))
        if total == 0:
            scale = depth
        total += part * math.exp(scale - depth)
        enough = scale - math.log(total) + accuracy
    return math.log(total) - scale


@kernel
def log_masses(
    steps: Matrix, mean: Matrix, std: Matrix, rho: Vector, eps: Vector, side: int, accuracy: float
) -> Vector:
    """The logarithm of what `side` names, for each candidate; NaN for a degenerate Gaussian."""
    logs = np.full(len(eps), np.nan)
    curve, traced = np.empty((0, 5)), np.nan
    for k in range(len(eps)):
        if min(std[k, 0], std[k, 1]) > 0 and abs(rho[k]) < 1:
            if eps[k] != traced:
                curve, traced = level_curve(steps, eps[k]), eps[k]
            logs[k] = _log_integral(curve, mean[k], std[k], rho[k], side, accuracy)
            if side == DENSITY:
                logs[k] -= math.log(std[k, 0]) + math.log(std[k, 1])
    return logs
