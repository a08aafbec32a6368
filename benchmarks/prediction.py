"""A learned kernel, put back into its simulator, on initial conditions that it has not seen."""

from typing import Any

import numpy as np

import regbench
from benchmarks.measure import table
from regbench.families.mean_field import family as mean_field
from regbench.families.particles import family as particles

NEW_MIXTURE = [[-1.5, 0.7], [0.5, 0.4], [1.5, 0.6]]


def relative_miss(predicted: Any, true: Any, start: Any) -> float:
    """The miss at the final time, over how far the true system has moved by then."""
    return float(np.linalg.norm(predicted - true) / np.linalg.norm(true - start))


def particle_row(model: str) -> list[Any]:
    family = particles.Particles(model=model, trajectories=1024, intervals=60)
    [problem] = family.generate()
    fit = regbench.solve_problem(problem, single=True)
    # New starts, no noise, and twice as long as the training trajectories.
    system = family.model_copy(update={"sigma": 0.0, "observations": 2 * family.observations})
    true, predicted = (
        np.concatenate(list(system.simulate(200, np.random.default_rng(7), kernel)))
        for kernel in (None, fit.function)
    )
    miss = relative_miss(predicted[:, -1], true[:, -1], true[:, 0])
    return [f"particles, {model}", fit.error / problem.truth.norm, miss]


def mean_field_row(model: str) -> list[Any]:
    family = mean_field.MeanField(model=model, intervals=600)
    [problem] = family.generate()
    fit = regbench.solve_problem(problem, single=True)
    equation = family.simulation().model_copy(update={"initial": NEW_MIXTURE})
    true, predicted = equation.run(), equation.run(fit.function)
    miss = relative_miss(predicted[-1], true[-1], true[0])
    return [f"mean field, {model}", fit.error / problem.truth.norm, miss]


def main() -> None:
    rows = [*map(particle_row, particles.MODELS), *map(mean_field_row, mean_field.MODELS)]
    table("Prediction with the default", ("system", "kernel error", "prediction error"), rows)


if __name__ == "__main__":
    main()
