"""Reproducible export of figures to PNG and PDF."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from woodcast.io.files import write_atomically
from woodcast.plotting.style import VERMILLION


def _fix_axis_labels(figure: Figure, only_empty: bool) -> None:
    """Keep the axis labels where they are. Automatic positioning measures every tick on every draw."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if not (only_empty and axis.get_label_text()):
                position = axis.label.get_transform().transform(axis.label.get_position())
                axis.set_label_coords(*axes.transAxes.inverted().transform(position))


def write_figure(figure: Figure, paths: Iterable[str | Path], simulated: bool = False) -> None:
    """Write a figure in the format of each path's suffix, with the same bytes on every run."""
    if simulated:
        # Above the figure's edge, the label overlaps nothing; the tight bounding box includes it.
        figure.text(0.995, 1, "Simulated data", ha="right", va="bottom", color=VERMILLION, weight="bold")
    FigureCanvasAgg(figure)  # it keeps one renderer, and with it the measured sizes of texts
    _fix_axis_labels(figure, only_empty=True)
    # The layout is computed once for all formats, because it costs as much as drawing.
    engine = figure.get_layout_engine()
    if engine is not None:
        engine.execute(figure)
        figure.set_layout_engine(None)  # with "none", savefig would draw each format twice
    for legend in figure.legends:  # or they would move with the bounding box
        legend.set_bbox_to_anchor(
            legend.get_bbox_to_anchor().transformed(figure.transFigure.inverted()), figure.transFigure
        )
    bounding_box = figure.get_tightbbox().padded(0.08)
    _fix_axis_labels(figure, only_empty=False)
    for path in paths:
        file_format = Path(path).suffix[1:]
        with write_atomically(path) as temporary_path:
            metadata = {"CreationDate": None} if file_format == "pdf" else None
            figure.savefig(temporary_path, format=file_format, metadata=metadata, bbox_inches=bounding_box)
