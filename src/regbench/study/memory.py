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
COMPUTING, PRESENTING = 90, 330
# A cluster is asked for this much more, for users' own code.
HEADROOM = 700
NUMBER = 8e-6
LOW_RANK, CORRELATIONS, COMPARED_ITERATES = 100, 3, 90


def solving(size: Size, columns: int, methods: Sequence[object]) -> float:
    """Beyond the stored data, for one block. Each regularizer has a job of its own."""
    limits = [m.iterations or m.max_iterations for m in methods if isinstance(m, Krylov)]
    iterating = _iterating(size, columns, max(limits)) if limits else 0
    return max(NUMBER * _factoring(size, columns, methods), NUMBER * iterating, size.workspace)


def _rank(size: Size) -> int:
    return min(size.rows, size.unknowns, LOW_RANK if size.low_rank else size.rows)


def _factoring(size: Size, columns: int, methods: Sequence[object]) -> float:
    rows, unknowns, rank, length = size.rows, size.unknowns, _rank(size), size.rows + size.unknowns
    fits_default = any(isinstance(method, Adaptive | Pilot) for method in methods)
    batch = min(columns, batch_width(rows, unknowns)) * length * fits_default
    if size.diagonal:
        return (600 + 1000 * fits_default) * length + 10 * batch
    is_large_picture = size.picture and unknowns > DENSE_UNKNOWNS
    if is_large_picture and (size.has_waves or not can_factor(rows, unknowns)):
        return (40 + 4 * columns) * length
    if not can_factor(rows, unknowns):
        return 4.5 * rows * coarse_size(rows, unknowns) * fits_default + (60 + 4 * columns) * length

    copies = (1.5 if size.low_rank else 2) + size.implicit
    numbers = copies * rows * unknowns + 10 * rank**2 + 2 * columns * length
    numbers += (0 if size.low_rank else 3) * rank * (unknowns - rank)  # wide vectors
    priors = _priors(size, columns) + 20 * batch if fits_default and not is_large_picture else 0
    rules = (method for method in methods if isinstance(method, CrossValidation))
    folds = max((r.folds if r.keeps_folds(rows, unknowns) else 1 for r in rules), default=0)
    numbers += max(priors, folds * (1.6 * rows + 1.5 * rank) * unknowns)
    if can_factor(unknowns, unknowns):  # the root of a penalty that is not along a line
        is_given = any(isinstance(method, Tikhonov) for method in methods)
        on_lattice = size.picture and any(isinstance(method, H1) for method in methods)
        numbers += max(8 * is_given, 3 * on_lattice) * (unknowns**2 - rank**2)
    return numbers


def _priors(size: Size, columns: int) -> float:
    """The factors of the default's priors, under a second model of the noise too."""
    rows, unknowns, rank = size.rows, size.unknowns, _rank(size)
    square = (7 + 10 * size.picture) * rank**2 + 280 * min(rank, COARSE_SIZE) ** 2
    wide = 150 * unknowns + (2 if size.low_rank else 6) * rank * (unknowns - rank)
    correlations = size.correlated * min(columns, CORRELATIONS)
    return square + wide + correlations * (rows * unknowns + 9 * rank**2)


def _iterating(size: Size, columns: int, limit: int) -> float:
    rows, unknowns, probes = size.rows, size.unknowns, probe_count(size.rows)
    # A low rank is mostly well below its bound.
    steps, vectors = min(_rank(size) / (1 + size.low_rank), limit), (40 + 4 * columns) * unknowns
    if not bases_fit(rows, unknowns, limit):
        return vectors + 3.5 * min(min(steps, COMPARED_ITERATES) * unknowns, MAX_BATCH)
    alive = 2 + (probes if bases_fit(rows, unknowns, limit, probes) else 1)
    return vectors + alive * steps * unknowns + 1.3 * min(columns * steps * unknowns, MAX_HELD)


def presenting(fits: int, curves: int, unknowns: int) -> int:
    """curves: the cases times the methods, each of which keeps an estimate of so many unknowns."""
    return int(PRESENTING + 2e-4 * fits + curves * (0.03 + 3 * NUMBER * unknowns))
