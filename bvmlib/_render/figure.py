"""A matplotlib figure of equal panels, which a page shows as one SVG each."""

import base64
import io
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.category import StrCategoryFormatter
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FuncFormatter
from matplotlib.transforms import Bbox

from bvmlib._render import svg
from bvmlib._render.axes import add_legend, in_two_lines, spoken, style_axes, tidy_log_axis
from bvmlib._render.medium import current_medium
from bvmlib.messages import translate

# Lengths are in points. At these widths the text is still 10 px high on a 375 px screen.
WIDTH_ALONE, WIDTH_BESIDE = 320, 256
_PAD = 5
_POINTS_PER_INCH = 72
_MOST_VECTOR_POINTS = 1500  # a larger scatter plot is smaller as an image
_NO_METADATA = {"Creator": None, "Date": None, "Format": None, "Type": None}


class PanelFigure(Figure):
    """Panels side by side where there is room, and under each other where there is not.

    pyplot never hears of the figure, so it is freed like any other object.
    """

    def __init__(
        self,
        count: int = 1,
        *,
        width: float | None = None,
        height: float | None = None,
        columns: int = 2,
    ) -> None:
        super().__init__(dpi=_POINTS_PER_INCH, facecolor="white")
        self.set_layout_engine("none")
        FigureCanvasSVG(self)
        self.columns = min(columns, count)
        self.panel_width = width or (WIDTH_ALONE if count == 1 else WIDTH_BESIDE)
        self.axes_height = height or (160 if count == 1 else 140)
        self.panels = [self.add_axes((0, k / count, 1, 1 / count)) for k in range(count)]
        self.cells: list[Bbox] = []  # the part of the figure that each panel takes, once arranged
        self.header = self.footer = 0.0  # room left free above and below the panels
        self.legend_widths = dict.fromkeys(self.panels, self.panel_width - 2 * _PAD)
        for ax in self.panels:
            style_axes(ax)

    @contextmanager
    def arranged(self) -> Iterator[None]:
        """Translate the text, add the legends and place the panels, for one drawing."""
        if self.cells:
            yield
            return
        with ExitStack() as undo:
            undo.callback(self.cells.clear)
            self._translate(undo)
            self._place(undo)
            yield

    def savefig(self, fname: Any, **options: Any) -> None:
        """Write all panels to one file; as in matplotlib, at 200 dots an inch by default."""
        with self.arranged():
            options.setdefault("dpi", 200)
            super().savefig(fname, **options)

    def to_bytes(self, file_format: str, dpi: float = 200) -> bytes:
        """The contents of the file that `savefig` would write."""
        buffer = io.BytesIO()
        self.savefig(buffer, format=file_format, dpi=dpi)
        return buffer.getvalue()

    def to_base64(self, dpi: float) -> str:
        """A PNG as a notebook stores it. JupyterLite's kernel does not encode what is displayed."""
        return base64.b64encode(self.to_bytes("png", dpi)).decode()

    def panel_svgs(self) -> list[str]:
        """One ``<svg>`` element a panel."""
        with self.arranged():
            return [self._svg(ax, cell) for ax, cell in zip(self.panels, self.cells, strict=True)]

    def description(self) -> str:
        """What the panels show, for a reader who cannot see them."""
        sentences = []
        for ax in self.panels:
            labels = ax.get_title(), ax.get_xlabel(), ax.get_ylabel()
            title, x, y = (spoken(translate(label)) for label in labels)
            sentences += [title, translate("{y} against {x}", x=x, y=y) if x and y else x or y]
        return ". ".join(filter(None, sentences)) or translate("Figure")

    def _repr_html_(self) -> str:
        sizes = "flex:1 1 290px;max-width:" + ("490px" if len(self.panels) == 1 else "370px")
        panels = "".join(f'<div style="{sizes}">{panel}</div>' for panel in self.panel_svgs())
        return (
            f'<div class="bvm-figure" role="img" aria-label="{escape(self.description())}" '
            'style="display:flex;flex-wrap:wrap;justify-content:center;align-items:flex-start;'
            f'gap:12px 8px">{panels}</div>'
        )

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        medium = current_medium()
        bundle: dict[str, Any] = {"text/plain": self.description()}
        if medium == "print":
            # An empty entry keeps IPython from asking for the HTML by itself.
            return bundle | {"application/pdf": self.to_bytes("pdf"), "text/html": ""}, {}
        with self.arranged():
            bundle["text/html"] = self._repr_html_()
            if medium == "notebook":
                bundle["image/png"] = self.to_base64(dpi=110)
        return bundle, {}

    def _twins(self, ax: Axes) -> list[Axes]:
        """`ax` and the axes made from it by ``twinx``."""
        return [other for other in self.axes if other is ax or self._is_twin(other, ax)]

    def _is_twin(self, other: Axes, ax: Axes) -> bool:
        return other not in self.panels and ax.get_shared_x_axes().joined(ax, other)

    def _translate(self, undo: ExitStack) -> None:
        for ax in self.axes:
            for axis in (ax.xaxis, ax.yaxis):
                tidy_log_axis(axis)
                named = axis.get_major_formatter()
                if isinstance(named, FuncFormatter | FixedFormatter | StrCategoryFormatter):
                    undo.callback(axis.set_major_formatter, named)
                    axis.set_major_formatter(lambda *tick, named=named: translate(named(*tick)))
            texts: list[Text] = [ax.title, ax.xaxis.label, ax.yaxis.label, *ax.texts]
            if legend := ax.get_legend():
                texts += [legend.get_title(), *legend.get_texts()]
            for text in texts:
                undo.callback(text.set_text, text.get_text())
                text.set_text(translate(text.get_text()))

    def _place(self, undo: ExitStack) -> None:
        """Give every panel the same width and its axes the same height, whatever the labels."""
        renderer = RendererSVG(1, 1, io.StringIO())
        width, height = self.panel_width, self.axes_height
        self.set_size_inches(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH)
        margins = [self._margins(ax, renderer) for ax in self.panels]
        legends = [
            None
            if ax.get_legend()
            else add_legend(ax, self._twins(ax), self.legend_widths[ax], renderer)
            for ax in self.panels
        ]
        depths = [
            below + (legend.get_window_extent(renderer).height + _PAD if legend else 0)
            for (_, _, _, below), legend in zip(margins, legends, strict=True)
        ]

        count = len(self.panels)
        rows = [range(k, min(k + self.columns, count)) for k in range(0, count, self.columns)]
        aboves = [max(margins[k][2] for k in row) for row in rows]
        row_heights = [
            math.ceil(above + height + max(depths[k] for k in row)) + _PAD
            for row, above in zip(rows, aboves, strict=True)
        ]
        top = sum(row_heights) + self.footer
        self.set_size_inches(np.array([self.columns * width, top + self.header]) / _POINTS_PER_INCH)
        for row, above, row_height in zip(rows, aboves, row_heights, strict=True):
            for column, k in enumerate(row):
                left, right, _, below = margins[k]
                x = (column + (self.columns - len(row)) / 2) * width
                y = top - above - height
                box = Bbox.from_bounds(x + left, y, width - left - right, height)
                self.panels[k].set_position(box.transformed(self.transFigure.inverted()))
                self.cells.append(Bbox.from_extents(x, math.floor(y - depths[k]), x + width, top))
                if legend := legends[k]:
                    undo.callback(legend.remove)
                    anchor = self.transFigure.inverted().transform((x + width / 2, y - below))
                    legend.set_bbox_to_anchor(tuple(anchor), self.transFigure)
            top -= row_height

    def _margins(self, ax: Axes, renderer: Any) -> tuple[float, float, float, float]:
        """The room that labels take left of, right of, above and below the axes."""
        ax.set_position((0.18, 0, 0.78, 1))
        ax.title.set_fontsize(10)
        for text, room in ((ax.title, 0.82 * self.panel_width), (ax.yaxis.label, self.axes_height)):
            if max(text.get_window_extent(renderer).size) > room:
                text.set_text(in_two_lines(text.get_text()))
        for collection in ax.collections:
            if len(collection.get_offsets()) > _MOST_VECTOR_POINTS:  # type: ignore[arg-type]
                collection.set_rasterized(True)
        for line in ax.lines:
            if line.get_marker() != "None" and len(line.get_path()) > _MOST_VECTOR_POINTS:
                line.set_rasterized(True)
        boxes = [twin.get_tightbbox(renderer, for_layout_only=True) for twin in self._twins(ax)]
        outer = Bbox.union([box for box in boxes if box])
        inner = ax.get_position(original=True).transformed(self.transFigure)
        return (
            max(inner.x0 - outer.x0, 0) + _PAD,
            max(outer.x1 - inner.x1 + _PAD, 12),
            max(outer.y1 - inner.y1, 0) + _PAD,
            max(inner.y0 - outer.y0, 0) + _PAD,
        )

    def _svg(self, ax: Axes, cell: Bbox) -> str:
        buffer = io.StringIO()
        with ExitStack() as undo, matplotlib.rc_context({"svg.fonttype": "path"}):
            for other in self.axes:
                if other not in self._twins(ax):
                    undo.callback(other.set_visible, other.get_visible())
                    other.set_visible(False)
            inches = Bbox(cell.get_points() / _POINTS_PER_INCH)
            self.savefig(
                buffer, format="svg", bbox_inches=inches, transparent=True, metadata=_NO_METADATA
            )
        return svg.inline(buffer.getvalue())
