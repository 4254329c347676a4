from datetime import date

import numpy as np
import pandas as pd
import pytest

from aftercast.engine.commit import commit
from aftercast.engine.stages import Update
from aftercast.store import scanning
from aftercast.store.schema import Column, Table

COLUMNS = (Column("id", "integer", ""), Column("day", "date", ""), Column("size", "number", ""))


@pytest.mark.parametrize("key", [("id", "day"), ("day", "id"), ("size",)])
def test_a_read_across_files_and_row_groups_equals_filtering_and_sorting(home, monkeypatch, key):
    monkeypatch.setattr(scanning, "ROWS_PER_GROUP", 7)
    table = Table("readings", "", COLUMNS, key=key, period_column="day")
    random = np.random.default_rng(0)
    every = [range(12), pd.date_range("2023-12-25", "2024-02-05")]
    rows = pd.MultiIndex.from_product(every, names=["id", "day"]).to_frame(index=False)
    rows = table.conform(
        rows.assign(size=random.random(len(rows))).sample(frac=0.5, random_state=0)
    )
    commit(home, table, Update(rows))

    for ids in ([0], [11], [99], [3, 4, 9], range(12)):
        for start, end in ((date(2023, 12, 30), date(2024, 2, 1)), (date(2024, 1, 5),) * 2):
            inside = rows["id"].isin(ids) & rows["day"].dt.date.between(start, end)
            expected = rows[inside].sort_values(list(key), ignore_index=True)[["size"]]
            found = home.warehouse.read(table, start, end, {"id": ids}, ["size"])
            pd.testing.assert_frame_equal(found, expected)
