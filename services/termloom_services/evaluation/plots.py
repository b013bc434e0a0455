"""Line plots for evaluation reports."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, Literal


def line_plot(
    series: Mapping[str, tuple[Sequence[Any], Sequence[float]]],
    *,
    title: str,
    x_label: str,
    y_label: str,
    format: Literal["svg", "png"] = "svg",
) -> bytes:
    """One line for each label's (xs, ys). Strings as xs make a categorical axis."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Users' labels stay text, and equal input gives an equal file.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "termloom"}):
        figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
        axes = figure.subplots()
        lines = [axes.plot(xs, ys, marker="o", markersize=4)[0] for xs, ys in series.values()]
        axes.set(title=title, xlabel=x_label, ylabel=y_label)
        axes.set_ylim(bottom=min(0, axes.dataLim.ymin))
        axes.grid(alpha=0.3)
        axes.legend(lines, series)
        image = io.BytesIO()
        figure.savefig(image, format=format, metadata={"Date": None})
    return image.getvalue()
