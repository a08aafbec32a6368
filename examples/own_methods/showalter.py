import numpy as np

import regbench


class Showalter(regbench.Filter):
    def factors(self, e, lam):
        return -np.expm1(-e / lam)
