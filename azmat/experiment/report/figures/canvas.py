"""The look that the figures share, and SVG and PDF that are the same on every run."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from azmat.experiment.report.tables import TEMPLATES
from azmat.markup import printable

Canvas = Figure
# Called twice. Its last argument is False for the page, and True for a phone.
Drawing = Callable[..., Canvas]

# Okabe and Ito's palette. Series also differ in marker or dash, so that grey prints work.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
INK, GREY, PALE = "#1c1f23", "#69707a", "#c4c9d0"
SERIES = ((BLUE, "o"), (ORANGE, "s"), (GREEN, "^"), (PURPLE, "D"), (GREY, "v"))

_PAGE_INCHES, _PHONE_INCHES = 7.2, 3.6
_STYLE = TEMPLATES / "figures.mplstyle"
# Text is laid out in matplotlib's own font, which every install has, and shown in the reader's.
# Each of these is narrower, so labels cannot collide.
_LAYOUT_FONTS = re.compile(r"'DejaVu Sans'[^;\"]*")
_READER_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"


def new_canvas(narrow: bool, height: float) -> Canvas:
    width = _PHONE_INCHES if narrow else _PAGE_INCHES
    return Canvas(figsize=(width, height), layout="constrained")


def render_figure(draw: Drawing, *arguments: object) -> tuple[str, str, bytes]:
    """As SVG for a page, as SVG for a phone, and as PDF."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The reader's browser finds the glyphs of other scripts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        page, phone = (_laid_out(draw(*arguments, narrow)) for narrow in (False, True))
        pdf = io.BytesIO()
        metadata = dict.fromkeys(["CreationDate", "Creator", "Producer"])
        page.savefig(pdf, format="pdf", dpi=300, metadata=metadata)
        return _svg(page), _svg(phone), pdf.getvalue()


def _laid_out(canvas: Canvas) -> Canvas:
    """Left to savefig, the layout would cost a second drawing of everything."""
    if engine := canvas.get_layout_engine():
        engine.execute(canvas)
        canvas.set_layout_engine(None)
    return canvas


def _svg(canvas: Canvas) -> str:
    stream = io.StringIO()
    metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    canvas.savefig(stream, format="svg", dpi=170, metadata=metadata)
    svg = stream.getvalue()
    svg = re.sub(r"\n +", "\n", svg[svg.index("<svg") :])
    return _LAYOUT_FONTS.sub(_READER_FONTS, svg)


def label(text: str, width: int, lines: int = 2) -> str:
    """A name from the data, wrapped and cut to fit."""
    return textwrap.fill(
        printable(text), width, max_lines=lines, placeholder="…", break_on_hyphens=False
    )


def correlation_ticks(axis: Axis, most: int = 6) -> None:
    """Ticks written as correlations are: .5, not 0.5."""
    axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{round(x, 6) + 0:g}".replace("0.", ".").replace("-", "−"))
    )


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Make the y axis a list that reads from the top."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
