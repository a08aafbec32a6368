"""Commands for one problem of the user's."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from regbench.errors import InputError, naming

if TYPE_CHECKING:
    from regbench.io.data_file import DataFile
    from regbench.solving.fit import Fit

PLOT_SUFFIXES = (".png", ".pdf", ".svg")
FILE = "A file, FILE:VARIABLE, or a mapping such as '{path: A.csv, header: true}'."
METHOD = "A name, or a mapping such as '{name: fractional, s: 1.5}'."

SIGMA = "The noise level: a number, or a file of one for each row or of a covariance."
BOUNDS = "LOWER,UPPER, such as 0,inf. Either may be a file of one for each unknown."
FREE = "Columns that are neither penalised nor bounded, counting from 0, such as 71,72."
BOUNDARY = "The operator is a point-spread function and the data an image, with these edges."
BOX = "For particles: the period of a periodic domain; once, or for each coordinate."
Output = Annotated[Path, typer.Option("--output", "-o", help="The netCDF file to write.")]
Plot = Annotated[Path | None, typer.Option(help="A figure to write: .png, .pdf or .svg.")]
Method = Annotated[str | None, typer.Option(help=METHOD)]


def solve(
    operator: Annotated[str, typer.Argument(help=FILE)],
    data: Annotated[str, typer.Argument(help="Likewise; one column a right-hand side.")],
    output: Output,
    regularizer: Method = None,
    selector: Method = None,
    lam: Annotated[float | None, typer.Option(help="A fixed λ.")] = None,
    sigma: Annotated[str | None, typer.Option(help=SIGMA)] = None,
    weights: Annotated[str | None, typer.Option(help="A file of the exploration measure.")] = None,
    bounds: Annotated[str | None, typer.Option(help=BOUNDS)] = None,
    grid: Annotated[str | None, typer.Option(help="A file of where the unknowns sit.")] = None,
    shape: Annotated[str | None, typer.Option(help="The unknowns' image: ROWS,COLUMNS.")] = None,
    free: Annotated[str | None, typer.Option(help=FREE)] = None,
    boundary: Annotated[
        Literal["periodic", "reflect", "zero"] | None, typer.Option(help=BOUNDARY)
    ] = None,
    plot: Plot = None,
) -> None:
    """Solve A·x = y. With no regularizer named, there is nothing to tune."""
    from regbench.io.data_file import DataFile
    from regbench.parameters.validation import validated
    from regbench.solving import api

    sides = bounds.strip("()[] ").split(",") if bounds is not None else ["-inf", "inf"]
    if len(sides) != 2:
        raise InputError(f"--bounds: must be LOWER,UPPER, such as 0,inf; not {bounds}")
    named = {"operator": operator, "data": data, "weights": weights, "grid": grid}
    numbers: dict[str, Any] = {}
    for key, text in {
        "sigma": sigma,
        "lower": sides[0].strip() or "-inf",
        "upper": sides[1].strip() or "inf",
    }.items():
        try:
            numbers[key] = None if text is None else float(text)
        except ValueError:
            named[key] = text
    options: dict[str, Any] = {
        "shape": _whole_numbers(shape, "--shape"),
        "free": _whole_numbers(free, "--free"),
    }
    files = {key: validated(DataFile, _parsed(text), key) for key, text in named.items() if text}
    _check_outputs(output, plot, [file.location for file in files.values()])
    if boundary:
        matrix, columns = _blur(files["operator"], files["data"], boundary)
    else:
        matrix = files["operator"].matrix("operator")
        columns = files["data"].columns("data", matrix.shape[0])
    image = options["shape"] or (matrix.lattice.shape if boundary else None)
    numbers |= {key: files[key].limits(key) for key in files.keys() & {"lower", "upper"}}
    if weights:
        numbers["weights"] = files["weights"].vector("weights", matrix.shape[1], image)
    if "sigma" in files:
        numbers["sigma"] = files["sigma"].columns("sigma", matrix.shape[0])
    if bounds is not None:
        options["bounds"] = numbers["lower"], numbers["upper"]
    options |= {"sigma": numbers["sigma"], "weights": numbers.get("weights")}
    options["grid"] = files["grid"].points("grid") if grid else None
    fit = api.solve(matrix, columns, *_methods(regularizer, selector), lam=lam, **options)
    _deliver(fit, output, plot)


def _whole_numbers(text: str | None, option: str) -> tuple[int, ...] | None:
    try:
        return (
            None if text is None else tuple(map(int, re.split(r"[,x×\s]+", text.strip("()[] ,"))))
        )
    except ValueError as error:
        raise InputError(f"{option}: must be whole numbers between commas, not {text}") from error


def _blur(psf: DataFile, picture: DataFile, boundary: Any) -> tuple[Any, Any]:
    from regbench.problem.convolution import ConvolutionOperator

    kernel, image = psf.image("operator", (1, 2, 3, 4)), picture.image("data", (1, 2, 3, 4))
    if image.squeeze().ndim == 1:  # a signal, saved as a row or a column
        kernel, image = kernel.squeeze(), image.squeeze()
    return ConvolutionOperator(kernel, image.shape, boundary), image.ravel()


def learn(
    kind: Literal["particles", "integral", "nonlocal", "nonlinear", "aggregation", "convolution"],
    measurements: Annotated[Path, typer.Argument(help="netCDF: trajectories, or (u, f) pairs.")],
    output: Output,
    radius: Annotated[float | None, typer.Option(help="The kernel's range.")] = None,
    box: Annotated[list[float] | None, typer.Option(help=BOX)] = None,
    basis: Literal["cells", "hats", "splines"] | None = None,
    intervals: Annotated[int | None, typer.Option(help="The basis's intervals.")] = None,
    regularizer: Method = None,
    selector: Method = None,
    plot: Plot = None,
) -> None:
    """Learn the kernel of a particle system or an operator from measurements."""
    from regbench.io.measurements import read_pairs, read_trajectories
    from regbench.solving.learn_operator import learn_operator
    from regbench.solving.learn_particles import learn_particles

    _check_outputs(output, plot, [measurements])
    options = dict(zip(("regularizer", "selector"), _methods(regularizer, selector), strict=True))
    options |= {k: v for k, v in (("basis", basis), ("intervals", intervals)) if v is not None}
    if kind != "particles" and radius is None:
        raise InputError("--radius: an operator's kernel needs its range")
    if kind != "particles" and box:
        raise InputError("--box: only particles have one")
    arrays: Any = (read_trajectories if kind == "particles" else read_pairs)(measurements)
    with naming(measurements):
        if kind == "particles":
            fit = learn_particles(arrays[0], arrays[1], radius, box=box or None, **options)
        else:
            fit = learn_operator(arrays[0], arrays[1], arrays[2], kind, radius or 0, **options)
    _deliver(fit, output, plot)


def _parsed(text: str | None) -> Any:
    if text is None or not text.startswith("{") or Path(text).exists():
        return text
    from regbench.io.text import parse_yaml

    with naming(text):
        return parse_yaml(text)


def _methods(regularizer: str | None, selector: str | None) -> tuple[Any, Any]:
    sys.path.append(str(Path.cwd()))  # for module:object
    return _parsed(regularizer), _parsed(selector)


def _check_outputs(output: Path, plot: Path | None, inputs: list[Path]) -> None:
    if plot is not None and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"--plot: {plot} must end in {', '.join(PLOT_SUFFIXES)}")
    if output.suffix.lower() not in (".nc", ".nc4"):
        raise InputError(f"--output: {output} must end in .nc, since it is a netCDF file")
    taken = [path.resolve() for path in inputs]
    for option, path in (("--output", output), ("--plot", plot)):
        if path is not None and (path.is_dir() or path.resolve() in taken):
            raise InputError(f"{option}: {path} is a folder, or a file that this command uses")
        taken += [path.resolve()] if path else []


def _deliver(fit: Fit, output: Path, plot: Path | None) -> None:
    import numpy as np

    from regbench.io.atomic import replacing

    status = np.atleast_1d(fit.status)
    if (status == "failed").all():
        raise InputError(f"no solution: {fit.estimates.message}")
    with replacing(output) as partial:
        fit.to_dataset().to_netcdf(partial)
    if plot is not None:
        with replacing(plot) as partial:
            fit.plot().savefig(partial, dpi=150)
    shape = f"{fit.problem.design.rows} rows and {fit.problem.space.size} unknowns"
    several = "" if fit.single else f"; medians over {len(status)} right-hand sides, one a column"
    print(f"{fit.regularizer} with {fit.selector}, on {shape}{several}")
    shown = {"λ": fit.lam, "relative residual": fit.relative_residual, "noise level": fit.sigma}
    for name, values in shown.items():
        if values is not None:
            print(f"  {name}: {np.nanmedian(values):.4g}")
    if fit.single and fit.prior:
        print(f"  prior: {fit.prior}\n  noise: {fit.noise_model}")
    if at_end := int((status == "boundary").sum()):
        print(f"  {at_end} of {len(status)} choices sit at an end of the search range")
    if len(fit.unexplored):
        print(f"  no data reach {len(fit.unexplored)} unknowns, which are set to 0")
    print(f"Wrote {output}" + (f" and {plot}" if plot else ""))
