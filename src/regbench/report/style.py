"""The look of every figure: one theme, and one colour for each method."""

import textwrap
import zlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator

_SPARE = ["#e7298a", "#7a7a00", "#1f2f6b", "#8c510a", "#66a61e", "#b15bd6", "#ff7f6b", "#3d3d3d"]
TRUTH = "black"
PANEL_WIDTH, PANEL_HEIGHT = 2.6, 2.1


# Colours that readers with a colour deficiency can tell apart.
PALETTE = [
    "#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#ca9161", "#fbafe4", "#949494",
    "#ece133", "#56b4e9",
]  # fmt: skip
_SETTINGS: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,  # left to itself, each title's place is measured at every drawing
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "font.sans-serif": ["DejaVu Sans"],
    **dict.fromkeys(("font.size", "axes.labelsize", "axes.titlesize"), 9.6),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 8.8),
}


def theme() -> AbstractContextManager[None]:
    return mpl.rc_context(_SETTINGS)


def plain(label: object) -> str:
    """A user's label, which must not be read as mathematics."""
    return str(label).replace("$", r"\$")


def method_colours(regularizers: Sequence[dict[str, Any]]) -> dict[str, str]:
    """By label. A method has one colour in every study, unless a variant beside it holds that."""
    colours: dict[str, str] = {}
    for method in sorted(regularizers, key=lambda m: m["label"] != m["parameters"]["name"]):
        wanted = [method["colour"]]
        if (s := method["smoothness"]) is not None:
            wanted.append(mpl.colors.to_hex(mpl.colormaps["plasma"](0.8 / (1 + s**2 / 2))))
        offset = zlib.crc32(method["label"].encode()) % len(_SPARE)
        wanted += _SPARE[offset:] + _SPARE[:offset]
        free = (colour for colour in wanted if colour and colour not in colours.values())
        colours[method["label"]] = next(free, _SPARE[offset])
    return {method["label"]: colours[method["label"]] for method in regularizers}


def heading(text: str) -> str:
    """A title that fits its panel."""
    return plain(textwrap.fill(text.replace(" = ", "\u00a0=\u00a0"), 32))


def panels(count: int, columns: int | None = None) -> tuple[Figure, list[Axes]]:
    columns = columns or (3 if count in (5, 6, 9) else 4)
    rows = -(-count // columns)
    columns = min(columns, count)
    size = max(PANEL_WIDTH * columns, 3.8), PANEL_HEIGHT * rows + 0.6
    figure = Figure(size, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def log_scale(axes: Axes, which: str = "xy") -> None:
    """Call after plotting. A range of over a decade gets no minor ticks, which are slow to draw."""
    for name in which:
        axis = getattr(axes, f"{name}axis")
        if not 0 < axis.get_data_interval()[1] < np.inf:
            continue
        getattr(axes, f"set_{name}scale")("log")
        low, high = axis.get_view_interval()
        if np.floor(np.log10(high)) - np.ceil(np.log10(low)) >= 1:
            axis.set_major_locator(LogLocator(numticks=6))
            axis.set_minor_locator(NullLocator())
        else:
            axis.set_minor_locator(LogLocator(subs=(2, 5) if high > 4 * low else "auto"))
            axis.set_minor_formatter("{x:g}")
            axis.set_major_formatter("{x:g}")


def legend(figure: Figure, colours: dict[str, str], **styles: dict[str, Any]) -> None:
    """Methods by colour, and then further lines by their style."""
    lines: dict[str, dict[str, Any]] = {
        plain(label): {"color": colour} for label, colour in colours.items()
    }
    lines |= {name.replace("_", " "): style for name, style in styles.items()}
    handles = [Line2D([], [], **style) for style in lines.values()]
    fitting = max(int(figure.get_figwidth() / (0.55 + 0.065 * max(map(len, lines), default=1))), 1)
    figure.legend(handles, list(lines), loc="outside upper center", ncols=fitting, frameon=False)


def save(figure: Figure, stem: Path) -> None:
    """As PNG and PDF, laid out once and undated."""
    figure.set_dpi(150)  # text is measured at this resolution, and its length depends on it
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine(None)
    figure.savefig(f"{stem}.png", dpi=figure.dpi, pil_kwargs={"compress_level": 3})
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
