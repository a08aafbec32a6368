"""Unknowns that are images, drawn as such."""

import numpy as np
from matplotlib.axes import Axes

from regbench.problem.arrays import Array
from regbench.report.style import heading, new_figure
from regbench.report.view import Drawings, View

MOST_CASES, MOST_METHODS = 6, 5


def draw_image(panel: Axes, image: Array, like: Array | None = None) -> None:
    """On the grey scale of `like`. Rows and columns of NaN are the padding of a smaller image."""
    is_known = np.isfinite(image)
    image, like = (
        image[is_known.any(axis=1)][:, is_known.any(axis=0)],
        image if like is None else like,
    )
    if image.size:
        panel.imshow(
            image, "gray", vmin=np.nanmin(like), vmax=np.nanmax(like), interpolation="none"
        )
    panel.set(xticks=[], yticks=[])
    panel.spines[:].set_visible(False)


def image_figures(view: View) -> Drawings:
    if "estimate_image" not in view.dataset:
        return
    examples = [
        (title, case) for title, case in view.examples if case["true_image"].notnull().any()
    ]
    for first in range(0, len(examples), MOST_CASES):
        cases = examples[first : first + MOST_CASES]
        labels = list(view.colours)[:MOST_METHODS]
        names = ["true_image", *(["observed_image"] if "observed_image" in view.dataset else [])]
        figure = new_figure(1.5 * (across := len(names) + len(labels)) + 0.5, 1)
        figure.set_figheight(((figure.get_figwidth() - 0.5) / across + 0.35) * len(cases))
        grid = figure.subplots(len(cases), len(names) + len(labels), squeeze=False)
        for row, (title, case) in zip(grid, cases, strict=True):
            truth = case["true_image"].values
            for panel, name in zip(row, names, strict=False):
                draw_image(panel, case[name].values, truth if name == names[0] else None)
                if case[name].notnull().any():
                    panel.set_title("truth" if name == names[0] else "data")
            for panel, label in zip(row[len(names) :], labels, strict=True):
                fit = case.sel(regularizer=label, selector=view.shown_selector(case, label))
                draw_image(panel, fit["estimate_image"].values, truth)
                panel.set_title(f"{heading(label, 14)}\n{fit['relative_error'].item():.2g}")
            row[0].set_ylabel(title.replace("\n", " ").replace(", ", "\n"))
        yield figure, f"Estimates from one draw, with their relative errors. {view.selectors_named}"
