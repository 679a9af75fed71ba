from shape import CURVATURE


def evaluate(x):
    return x[:, 0] + x[:, 1], (1 - x[:, 0]) ** CURVATURE + x[:, 1]
