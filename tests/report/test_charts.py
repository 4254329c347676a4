import base64
from datetime import date
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aftercast.attribution.report.charts import path_chart, waterfall_chart
from aftercast.attribution.results import view_statuses
from aftercast.breakers.evaluation.charts import metric_chart, status_chart
from aftercast.breakers.evaluation.latest_status import breaker_statuses
from aftercast.breakers.results import history
from aftercast.charts.axes import Axis, day_numbers, number_axis, time_axis
from aftercast.charts.shapes import MOST_POINTS, Chart, Layer
from aftercast.charts.templating import as_markdown_image
from aftercast.hypotheses import results
from aftercast.hypotheses.report.charts import running_hit_rate
from aftercast.skips import section as skips

BOX = Chart("", Axis(0, 10), Axis(0, 10), [])


@given(st.lists(st.floats(-1e9, 1e9) | st.just(np.nan), max_size=5))
def test_a_number_axis_holds_its_values_and_has_a_few_ticks(values):
    axis = number_axis(values)
    assert all(axis.low < value < axis.high for value in values if value == value)
    assert 2 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 6


@settings(max_examples=40)
@given(st.dates(date(1970, 1, 1), date(2100, 1, 1)), st.integers(0, 130))
def test_a_time_axis_has_a_few_dates(first, root):
    axis = time_axis(day_numbers([first]) + np.array([0, root**2]))
    assert 1 <= len(axis.ticks) <= 6
    assert all(axis.low <= day <= axis.high for day, _ in axis.ticks)


def test_a_line_breaks_where_nothing_is_known():
    line = Layer("", np.arange(5.0), np.array([1, 2, np.nan, np.nan, 5]))
    assert BOX.path(line) == "M0,90 10,80h0M40,50h0"


def test_a_long_line_is_thinned_but_keeps_its_ends():
    path = BOX.path(Layer("", np.linspace(0, 10, 5000), np.linspace(0, 10, 5000)))
    assert (path.count(","), path[:6], path[-7:]) == (MOST_POINTS, "M0,100", "100,0h0")


def test_a_price_path_is_in_the_skip_dates_shares(journal):
    split = skips.gather(journal.open()).values["misses"][0]["chart"].layers[-1]
    assert sorted(set(split.y)) == [100, 110, 130]
    assert split.x[-1] - split.x[0] == 30


def test_a_hit_rate_ends_at_the_verdicts_figures(demo):
    home = demo.cli.open()
    status = results.status(home, 1)
    chart = running_hit_rate(results.events(home, 1), status, "a <b> & \x01")
    for (band, base, rate), row in zip(
        (chart.layers[:3], chart.layers[3:]), status.itertuples(), strict=True
    ):
        drawn = (rate.y[-1], base.y[-1], band.floor[-1], len(rate.y))
        assert drawn == pytest.approx(
            (row.hit_rate, row.base_rate, row.hit_rate_low, row.independent)
        )
    picture = base64.b64decode(as_markdown_image(chart, "").partition(",")[2][:-1])
    assert "a <b> &" in "".join(ElementTree.fromstring(picture).itertext())


def test_a_breaker_is_shaded_on_the_days_it_was_triggered(journal):
    home = journal.open()
    rows = history(home, "SPLT", "rich")
    shading, threshold, line = metric_chart(rows, breaker_statuses(home)[0].breaker).layers
    assert list(shading.x + np.array([0.5, -0.5])) == list(
        day_numbers(["2024-01-31", "2024-03-01"])
    )
    assert (threshold.y[0], line.y[-1]) == (-15, pytest.approx(100 * (50 / 65 - 1)))
    by_day = pd.crosstab(rows["date"], rows["status"])
    counts = {layer.name: layer.y.sum() for layer in status_chart(by_day).layers}
    assert counts == pd.Series(rows["status"]).value_counts().to_dict()


def test_the_waterfall_and_the_path_end_at_the_views_standing(demo):
    (view,) = view_statuses(demo.cli.open())
    ends = {layer.name: layer.y[-1] for layer in path_chart(view.rows).layers}
    assert (ends["Active return"], ends["Themes"]) == (view.active_bps, view.parts_bps["themes"])
    *steps, total = waterfall_chart(view.parts_bps).rows
    tilts = steps.pop(3)
    assert (tilts.label, tilts.start, tilts.end) == ("All tilts", 0, steps[2].end)
    assert [step.start for step in steps] == [0, *(step.end for step in steps[:-1])]
    assert steps[-1].end == total.end == pytest.approx(view.active_bps, abs=0.05)
