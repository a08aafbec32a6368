"""The memory that a job will take, in MB. `benchmarks/forecast.py` sets it against what jobs took.

The factors count the arrays that are alive at the peak, on an operator of full rank unless its
family says otherwise.
"""

from collections.abc import Sequence

from regbench.candidates.krylov import MAX_BATCH, probe_count
from regbench.families.base import Size
from regbench.linalg.golub_kahan import bases_fit
from regbench.problem.problem import can_factor
from regbench.regularizers.adaptive.coarse import COARSE_SIZE, coarse_size
from regbench.regularizers.adaptive.pictures import DENSE_UNKNOWNS
from regbench.regularizers.adaptive.regularizer import Adaptive, batch_width
from regbench.regularizers.iterative import MAX_HELD, Krylov
from regbench.regularizers.penalties import H1, Tikhonov
from regbench.selectors.cv import CrossValidation
from regbench.selectors.pilot import Pilot

# Python with NumPy and SciPy; and with pandas and Matplotlib too, drawing a page.
COMPUTING, PRESENTING = 90, 300
# A cluster is asked for this much more, for users' own code.
HEADROOM = 700
NUMBER = 8e-6
LOW_RANK, CORRELATIONS = 100, 3


def solving(size: Size, columns: int, methods: Sequence[object]) -> float:
    """Beyond the stored data, for one block."""
    rows, unknowns = size.rows, size.unknowns
    fits_default = any(isinstance(method, Adaptive | Pilot) for method in methods)
    length, rank = rows + unknowns, min(rows, unknowns, LOW_RANK if size.low_rank else rows)
    batch = min(columns, batch_width(rows, unknowns)) * length * fits_default
    numbers: float
    if size.diagonal:
        numbers = (600 + 1000 * fits_default) * length + 10 * batch
    elif size.picture and unknowns > DENSE_UNKNOWNS:
        numbers = (40 + 4 * columns) * length
    elif can_factor(rows, unknowns):
        copies = (2 if fits_default or not size.low_rank else 1.5) + size.implicit
        numbers = copies * rows * unknowns + 10 * rank**2 + 2 * columns * length
        # The factors of its priors, under a second model of the noise too.
        priors = 10 * rank**2 + 280 * min(rank, COARSE_SIZE) ** 2 + 150 * unknowns + 20 * batch
        priors += (2 if size.low_rank else 9) * rank * (unknowns - rank)  # wide vectors
        # And under each correlation that its right-hand sides show.
        priors += size.correlated * min(columns, CORRELATIONS) * (rows * unknowns + 8 * rank**2)
        rules = (method for method in methods if isinstance(method, CrossValidation))
        folds = (rule.folds if rule.keeps_folds(rows, unknowns) else 1 for rule in rules)
        fold = 1.6 * rows * unknowns + 2 * rank * unknowns
        numbers += max(priors * fits_default, max(folds, default=0) * fold)
        if can_factor(unknowns, unknowns):  # the root of a penalty that is not along a line
            is_given = any(isinstance(method, Tikhonov) for method in methods)
            on_lattice = size.implicit and any(isinstance(method, H1) for method in methods)
            numbers += max(8 * is_given, 3 * on_lattice) * (unknowns**2 - rank**2)
    else:
        images = 4.5 * rows * coarse_size(rows, unknowns) * fits_default
        numbers = images + (60 + 4 * columns) * length
    if limits := [m.iterations or m.max_iterations for m in methods if isinstance(m, Krylov)]:
        steps, probes = min(rank, max(limits)), probe_count(rows)
        if bases_fit(rows, unknowns, max(limits)):
            alive = 2 + (probes if bases_fit(rows, unknowns, max(limits), probes) else 1)
            numbers += (alive * steps * unknowns) + min(columns * steps * unknowns, MAX_HELD)
        else:
            numbers += min(steps * unknowns, MAX_BATCH) / 2  # the iterates, as they are compared
    return max(NUMBER * numbers, size.workspace)


def presenting(fits: int, curves: int, unknowns: int) -> int:
    """curves: the cases times the methods, each of which keeps an estimate of so many unknowns."""
    return int(PRESENTING + 2e-4 * fits + curves * (0.03 + 3 * NUMBER * unknowns))
