"""The look of every figure: one theme, and one colour for each method."""

import textwrap
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from regbench.report.names import labelled, printed
from regbench.report.options import Style

_SPARE = ["#e7298a", "#7a7a00", "#1f2f6b", "#8c510a", "#66a61e", "#b15bd6", "#3d3d3d"]
TRUTH = "black"
MARKERS = "os^Dv<>ph*P"
# In inches, under text of FONT_SIZE points.
PANEL_WIDTH, NARROWEST, PANEL_HEIGHT, FONT_SIZE = 3.4, 1.65, 1.85, 8
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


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
    "ps.fonttype": 42,  # Matplotlib 3.11 reads this for PDF too, and else embeds each font twice
    "font.size": FONT_SIZE,
    "axes.titlesize": "medium",
    "figure.labelsize": "medium",
    "figure.titlesize": "medium",
}


@contextmanager
def theme(style: Style | None = None) -> Iterator[None]:
    """`style` comes first, then whatever the user has set in Matplotlib, then regbench's look."""
    style = style or Style.model_validate({})
    own = {k: v for k, v in _SETTINGS.items() if mpl.rcParams[k] == mpl.rcParamsDefault[k]}
    # DejaVu has the Greek letters and raised figures that another font may lack.
    fonts = [style.font] if style.font else mpl.rcParams["font.family"]
    own |= {"figure.figsize": (style.inches, PANEL_HEIGHT), "font.family": [*fonts, "DejaVu Sans"]}
    own |= {"font.size": style.font_size} if style.font_size else {}
    with mpl.rc_context(own), labelled(style.labels):
        yield


def plain(label: object) -> str:
    """As it is printed. A user's label must not be read as mathematics."""
    return printed(label).replace("$", r"\$")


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


def heading(text: str, letters: int = 24) -> str:
    """A title that fits its panel."""
    return textwrap.fill(plain(text).replace(" = ", "\u00a0=\u00a0"), letters)


def _zoom() -> float:
    return mpl.rcParams["font.size"] / FONT_SIZE


def new_figure(width: float, height: float) -> Figure:
    """No wider than the style allows."""
    size = min(width * _zoom(), mpl.rcParams["figure.figsize"][0]), height * _zoom()
    return Figure(size, layout="constrained")


def panels(
    count: int, columns: int | None = None, shared: bool = False
) -> tuple[Figure, list[Axes]]:
    """`shared` panels have one abscissa, and one ordinate for each row of `columns`."""
    fitting = max(int(mpl.rcParams["figure.figsize"][0] / _zoom() / NARROWEST), 1)
    across = min(columns or (3 if count in (5, 6, 9) else 4), count)
    across = -(-across // -(-across // fitting))
    rows = -(-count // across)
    figure = new_figure(
        PANEL_WIDTH * across,
        (PANEL_HEIGHT + 0.4 * (across < 3 < fitting and rows < 3)) * rows + 0.3,
    )
    ordinates: Any = shared and ("row" if across == columns else True)
    axes = list(figure.subplots(rows, across, sharex=shared, sharey=ordinates, squeeze=False).flat)
    for spare in axes[count:]:
        spare.remove()
    for lowest in axes[count - across : count]:
        lowest.tick_params(labelbottom=True)
    return figure, axes[:count]


def power_of_ten(value: float, _: Any = None) -> str:
    """In raised figures, which keep the font's size."""
    if value <= 0 or 0.001 < value < 1000:
        return f"{value:g}"
    figures, power = f"{value:.1e}".split("e")
    return f"{float(figures):g}·" * (figures != "1.0") + "10" + str(int(power)).translate(RAISED)


def log_scale(axes: Axes, which: str = "xy", highest: float = np.inf) -> None:
    """Call after plotting. A range of over a decade gets no minor ticks, which are slow to draw."""
    for name in which:
        axis = getattr(axes, f"{name}axis")
        if not 0 < axis.get_data_interval()[1] < np.inf:
            continue
        getattr(axes, f"set_{name}scale")("log")
        low, high = axis.get_view_interval()
        if low < highest < high:
            getattr(axes, f"set_{name}lim")(low, high := highest)
        most = 4 if name == "x" else 6
        if np.floor(np.log10(high)) - np.ceil(np.log10(low)) >= 1:
            axis.set_major_locator(LogLocator(numticks=most + 1))
        elif high > 5 * low:
            axis.set_major_locator(LogLocator(subs=(1, 3) if name == "x" else (1, 2, 5)))
        else:
            axis.set_major_locator(MaxNLocator(most - 1))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(power_of_ten))


Looks = Mapping[str, Mapping[str, Any]]


def legend(figure: Figure, colours: Mapping[str, str], others: Looks | None = None) -> None:
    """Methods by colour, and then further lines by their style."""
    lines = {label: {"color": colour} for label, colour in colours.items()} | dict(others or {})
    show_legend(figure, {heading(label, 40): look for label, look in lines.items()})


def show_legend(figure: Figure, lines: Looks) -> None:
    """Above the panels, which keep their height."""
    handles = [Line2D([], [], **look) for look in lines.values()]
    entry = (0.45 + 0.062 * max(map(len, lines), default=1)) * _zoom()
    rows = -(-len(lines) // max(int(figure.get_figwidth() / entry), 1))
    figure.set_figheight(figure.get_figheight() + 0.17 * _zoom() * rows)
    figure.legend(
        handles, list(lines), loc="outside upper center", ncols=-(-len(lines) // rows),
        frameon=False, columnspacing=1.0, handlelength=1.6, handletextpad=0.5,
    )  # fmt: skip


def save(figure: Figure, stem: Path) -> None:
    """As PNG and PDF, laid out once and undated."""
    figure.set_dpi(150)  # text is measured at this resolution, and its length depends on it
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine(None)
    figure.savefig(f"{stem}.png", dpi=figure.dpi, pil_kwargs={"compress_level": 3})
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
