import io

import altair as alt
import numpy as np
import PIL.Image
import vl_convert

from report.records.document import Chart, Document
from report.render.charts import as_file
from report.render.dots import with_joined_dots
from report.render.outline import arrange
from report.render.renderer import Renderer


def test_joined_points_make_the_same_picture_from_far_fewer_elements():
    """The reference is resvg's picture of the chart as Vega drew it."""
    points = np.random.default_rng(1).normal(size=(800, 2))
    rows = [{"x": x, "y": y, "group": index < 300} for index, (x, y) in enumerate(points.tolist())]
    chart = alt.Chart(alt.Data(values=rows)).mark_circle(opacity=0.4, size=20)
    outline = arrange(Document("T", [Chart(chart.encode(x="x:Q", y="y:Q", color="group:N"))]))
    (drawn,) = Renderer([], helper=False).draw(outline).values()
    joined = with_joined_dots(drawn)
    before, after = (
        np.asarray(PIL.Image.open(io.BytesIO(vl_convert.svg_to_png(as_file(svg), scale=3))), dtype=float)
        for svg in (drawn, joined)
    )
    assert joined.count("<path") < drawn.count("<path") / 5
    assert np.mean(np.abs(before - after).max(axis=2) > 30) < 1e-4
