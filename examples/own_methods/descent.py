import numpy as np


def landweber(A, y):
    x, step = np.zeros(A.shape[1]), np.linalg.norm(A, 2) ** -2
    while True:
        yield (x := x + step * (A.T @ (y - A @ x)))
