"""The reliability chart: how often voxels of each probability lie in the reference."""

import html
from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from segviz.stats.calibration import WHOLE
from segviz.viz.charts import create_chart
from segviz.viz.palette import INK, get_model_colour


def draw_reliability(bins: pd.DataFrame, models: Sequence[str] = ()) -> go.Figure:
    """Draw the table of ``Results.reliability``. The ``models`` of a run give the colours."""
    chart = create_chart("Predicted probability", "Share in the reference", 320)
    for (model, region), own in bins.groupby(["model", "region"], sort=False):
        colour = get_model_colour(str(model), models) if models else INK
        chart.add_scatter(
            x=own["probability"],
            y=own["observed"],
            name=html.escape(f"{model}, {region}" if len(models) > 1 else str(region)),
            mode="lines+markers",
            line={"color": colour, "dash": "solid" if region == WHOLE else "dot", "width": 2.5},
            marker={"size": 6},
            customdata=own["voxels"],
            hovertemplate="%{y:.1%} of the %{customdata:,} at about %{x:.2f}<extra></extra>",
        )
    chart.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": INK, "width": 0.75})
    shares = {"range": [-0.02, 1.03]}
    chart.update_xaxes(shares).update_yaxes(shares)
    return chart.update_layout(showlegend=True, legend={"itemwidth": 45})
