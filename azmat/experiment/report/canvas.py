"""The look that the figures share, and SVG and PDF that are the same on every run."""

import io
import re
import warnings
from collections.abc import Callable, Sequence

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from azmat.experiment.report.tables import TEMPLATES, trim

# Called twice. Its last argument is False for the page, and True for a phone.
Drawing = Callable[..., Figure]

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


class Canvas(Figure):
    """As wide as a page or, if ``narrow``, as a phone."""

    def __init__(self, narrow: bool, height: float) -> None:
        super().__init__((_PHONE_INCHES if narrow else _PAGE_INCHES, height), layout="constrained")

    def panels(self, count: int, columns: int) -> list[Axes]:
        return [self.add_subplot(-(-count // columns), columns, at + 1) for at in range(count)]

    def correlation_ticks(self, axis: Axis, most: int = 6) -> None:
        """Ticks written as correlations are: .5, not 0.5."""
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda x, _: trim(f"{round(x, 6) + 0:g}"))

    def name_rows(self, axes: Axes, names: Sequence[str]) -> None:
        """Make the y axis a list that reads from the top."""
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")


def render_figure(draw: Drawing, *arguments: object) -> tuple[str, str, bytes]:
    """As SVG for a page, as SVG for a phone, and as PDF."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The reader's browser finds the glyphs of other scripts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        page, phone = (draw(*arguments, narrow) for narrow in (False, True))
        for canvas in (page, phone):  # Left to savefig, this would cost a second drawing.
            if engine := canvas.get_layout_engine():
                engine.execute(canvas)
                canvas.set_layout_engine(None)
        pdf = io.BytesIO()
        metadata = dict.fromkeys(["CreationDate", "Creator", "Producer"])
        page.savefig(pdf, format="pdf", dpi=300, metadata=metadata)
        return _svg(page), _svg(phone), pdf.getvalue()


def _svg(canvas: Figure) -> str:
    stream = io.StringIO()
    metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    canvas.savefig(stream, format="svg", dpi=170, metadata=metadata)
    svg = stream.getvalue()
    svg = re.sub(r"\n +", "\n", svg[svg.index("<svg") :])
    return _LAYOUT_FONTS.sub(_READER_FONTS, svg)
