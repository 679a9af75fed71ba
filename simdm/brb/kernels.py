"""The three steps of evidential reasoning, and the reverse of each for exact gradients.

Yang, Liu, Wang, Sii and Wang (2006), in the analytical form of Wang, Yang and Xu (2006). Row s of
`rules` and `weights` lists only the `counts[s]` rules that sample s activates.
"""

import math

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel


@kernel
def locate(X: Matrix, values: Vector, starts: Indices) -> tuple[Indices, Matrix]:
    """The interval j of each input, and t = (x - A_j) / (A_j+1 - A_j), with x clamped.

    The input matches A_j to the degree 1 - t, and A_j+1 to the degree t.
    """
    cells, shares = np.empty(X.shape, np.intp), np.zeros(X.shape)
    for i in range(X.shape[1]):
        first, last = starts[i], starts[i + 1] - 1
        for s in range(len(X)):
            x = min(max(X[s, i], values[first]), values[last])
            j, span = first, last - first
            while span > 1:
                half = span // 2
                j += half if values[j + half] <= x else 0
                span -= half
            cells[s, i] = j - first
            if x > values[j]:
                shares[s, i] = (x - values[j]) / (values[j + 1] - values[j])
    return cells, shares


@kernel
def candidates(
    cells: Indices,
    shares: Matrix,
    antecedents: Indices,
    attribute_weights: Matrix,
    strides: Indices,
    rule_at: Indices,
    off_grid: Indices,
    width: int,
) -> tuple[Indices, Indices]:
    """The rules that match each sample: those at the corners of its cell, and any off the grid."""
    rules, counts = np.empty((len(cells), width), np.intp), np.empty(len(cells), np.intp)
    for s in range(len(cells)):
        rules[s, 0], corners = 0, min(len(rule_at), 1)
        for i in range(len(strides)):
            for c in range(corners):
                rules[s, c] += (cells[s, i] + (shares[s, i] == 1.0)) * strides[i]
            if 0.0 < shares[s, i] < 1.0:
                for c in range(corners):
                    rules[s, corners + c] = rules[s, c] + strides[i]
                corners *= 2
        count = 0
        for c in range(corners):
            rules[s, count] = rule_at[rules[s, c]]
            count += rules[s, count] >= 0
        for k in off_grid:
            for i in range(cells.shape[1]):
                side, t = antecedents[k, i] - cells[s, i], shares[s, i]
                matches = (side == 0 and t < 1.0) or (side == 1 and t > 0.0)
                if not matches and attribute_weights[k, i] > 0.0:
                    break
            else:
                rules[s, count] = k
                count += 1
        counts[s] = count
    return rules, counts


@kernel
def activate(
    cells: Indices,
    shares: Matrix,
    rules: Indices,
    counts: Indices,
    antecedents: Indices,
    exponents: Matrix,
    rule_weights: Vector,
) -> Matrix:
    """w_k, proportional to theta_k prod_i alpha_ki ^ e_ki. All are 0 if no rule fires."""
    weights = np.empty(rules.shape)
    for s in range(len(rules)):
        total = 0.0
        for c in range(counts[s]):
            k = rules[s, c]
            activation = rule_weights[k]
            for i in range(cells.shape[1]):
                alpha = shares[s, i] if antecedents[k, i] > cells[s, i] else 1.0 - shares[s, i]
                activation *= alpha if exponents[k, i] == 1.0 else alpha ** exponents[k, i]
            weights[s, c] = activation
            total += activation
        if total > 0.0:
            for c in range(counts[s]):
                weights[s, c] /= total
    return weights


@kernel
def doubts_of(beliefs: Matrix) -> Matrix:
    """The m_kn for which P_n, R and Q are all prod_k (1 - w_k m_kn): s_k - B_kn, s_k and 1."""
    grades = beliefs.shape[1]
    doubts = np.ones((len(beliefs), grades + 2))
    for k in range(len(beliefs)):
        assigned = 0.0
        for n in range(grades):
            assigned += beliefs[k, n]
        for n in range(grades):
            doubts[k, n] = assigned - beliefs[k, n]
        doubts[k, grades] = assigned
    return doubts


@kernel
def combine(
    rules: Indices, weights: Matrix, counts: Indices, doubts: Matrix
) -> tuple[Matrix, Vector]:
    """beta_n = (P_n - R) / Z, and 1 / Z, where Z = sum_n (P_n - R) + R - Q."""
    grades = doubts.shape[1] - 2
    combined, scales = np.empty((len(rules), grades)), np.empty(len(rules))
    for s in range(len(rules)):
        R = Q = 1.0
        for c in range(counts[s]):
            R *= 1.0 - weights[s, c] * doubts[rules[s, c], grades]
            Q *= 1.0 - weights[s, c]
        Z = R - Q
        for n in range(grades):
            P = 1.0
            for c in range(counts[s]):
                P *= 1.0 - weights[s, c] * doubts[rules[s, c], n]
            combined[s, n] = P - R
            Z += P - R
        scales[s] = 1.0 / Z if Z > 0.0 else 0.0
        for n in range(grades):
            combined[s, n] *= scales[s]
    return combined, scales


@kernel
def combine_backward(
    rules: Indices,
    weights: Matrix,
    counts: Indices,
    doubts: Matrix,
    utilities: Vector,
    outputs: Vector,
    slopes: Vector,
    by_weight: Matrix,
) -> Matrix:
    """The gradient by beliefs of sum_s slope_s Z_s output_s with Z_s held; adds to `by_weight`.

    Here output = sum_n beta_n u_n. Each factor's cofactor is a prefix times a suffix product,
    because dividing by the factor fails where one rule fires alone.
    """
    grades, utility_sum = len(utilities), utilities.sum()
    by_doubt, prefixes = np.zeros(doubts.shape), np.empty(rules.shape[1])
    for s in range(len(rules)):
        for n in range(grades + 2):
            if n < grades:
                suffix = slopes[s] * (utilities[n] - outputs[s])
            elif n == grades:
                suffix = slopes[s] * ((grades - 1) * outputs[s] - utility_sum)
            else:
                suffix = slopes[s] * outputs[s]
            product = 1.0
            for c in range(counts[s]):
                prefixes[c] = product
                product *= 1.0 - weights[s, c] * doubts[rules[s, c], n]
            for c in range(counts[s] - 1, -1, -1):
                k, by_factor = rules[s, c], prefixes[c] * suffix
                by_weight[s, c] -= by_factor * doubts[k, n]
                by_doubt[k, n] -= by_factor * weights[s, c]
                suffix *= 1.0 - weights[s, c] * doubts[k, n]
    by_belief = np.empty((len(doubts), grades))
    for k in range(len(doubts)):
        by_assigned = 0.0
        for n in range(grades + 1):
            by_assigned += by_doubt[k, n]
        for n in range(grades):
            by_belief[k, n] = by_assigned - by_doubt[k, n]
    return by_belief


@kernel
def activate_backward(
    cells: Indices,
    shares: Matrix,
    rules: Indices,
    counts: Indices,
    antecedents: Indices,
    exponents: Matrix,
    weights: Matrix,
    by_weight: Matrix,
) -> tuple[Vector, Matrix, Matrix]:
    """The gradient by log theta, by the exponents and by the shares t."""
    by_log_weight, by_exponent = np.zeros(len(exponents)), np.zeros(exponents.shape)
    by_share = np.zeros(shares.shape)
    for s in range(len(rules)):
        mean = 0.0
        for c in range(counts[s]):
            mean += weights[s, c] * by_weight[s, c]
        for c in range(counts[s]):
            by_weight[s, c] = weights[s, c] * (by_weight[s, c] - mean)
            by_log_weight[rules[s, c]] += by_weight[s, c]
        for i in range(cells.shape[1]):
            t = shares[s, i]
            if 0.0 < t < 1.0:
                # With one attribute every exponent is 1, whatever its weight.
                logs = (math.log(1.0 - t), math.log(t)) if cells.shape[1] > 1 else (0.0, 0.0)
                lower, upper = (logs[0], -1.0 / (1.0 - t)), (logs[1], 1.0 / t)
                for c in range(counts[s]):
                    k = rules[s, c]
                    log, rate = upper if antecedents[k, i] > cells[s, i] else lower
                    by_exponent[k, i] += by_weight[s, c] * log
                    by_share[s, i] += by_weight[s, c] * exponents[k, i] * rate
    return by_log_weight, by_exponent, by_share


@kernel
def locate_backward(
    cells: Indices, shares: Matrix, values: Vector, starts: Indices, by_share: Matrix
) -> Vector:
    """The gradient by the referential values."""
    by_value = np.zeros(len(values))
    for s in range(len(cells)):
        for i in range(cells.shape[1]):
            if by_share[s, i] != 0.0:
                j = starts[i] + cells[s, i]
                slope = by_share[s, i] / (values[j + 1] - values[j])
                by_value[j] -= slope * (1.0 - shares[s, i])
                by_value[j + 1] -= slope * shares[s, i]
    return by_value


@kernel
def exponents_of(attribute_weights: Matrix) -> Matrix:
    """e_ki = delta_ki / max_i delta_ki, or 0 in a row of zeros."""
    exponents = np.zeros_like(attribute_weights)
    for k in range(len(exponents)):
        largest = 0.0
        for i in range(exponents.shape[1]):
            largest = max(largest, attribute_weights[k, i])
        for i in range(exponents.shape[1] if largest > 0.0 else 0):
            exponents[k, i] = attribute_weights[k, i] / largest
    return exponents


@kernel
def exponents_backward(exponents: Matrix, by_exponent: Matrix) -> Matrix:
    """The gradient by log delta. Weights that tie for the largest share its part equally."""
    by_log_weight = np.empty(exponents.shape)
    for k in range(len(exponents)):
        total, ties = 0.0, 0
        for i in range(exponents.shape[1]):
            by_log_weight[k, i] = by_exponent[k, i] * exponents[k, i]
            total += by_log_weight[k, i]
            ties += exponents[k, i] == 1.0
        for i in range(exponents.shape[1]):
            if exponents[k, i] == 1.0:
                by_log_weight[k, i] -= total / ties
    return by_log_weight
