from datetime import timedelta

import pytest

from aftercast.clock import real_now
from aftercast.engine.stages import Cadence
from pipelines.partitions import partitions_of


@pytest.mark.parametrize("days_ahead", [-30, 0, 30])
@pytest.mark.parametrize(("cadence", "hour"), [(Cadence.DAILY, ""), (Cadence.SIX_HOURLY, "-12:00")])
def test_partitions_end_with_the_one_that_a_pinned_clock_is_in(cli, days_ahead, cadence, hour):
    day = real_now().date() + timedelta(days=days_ahead)
    first = day - timedelta(days=5)
    cli.configure(f"[partitions]\ndaily_start = {first}\nsix_hourly_start = {first}\n")
    partitions = partitions_of(cli.open(f"{day}T13:00:00Z"), cadence)
    assert partitions.get_last_partition_key() == f"{day}{hour}"
    assert partitions.get_partition_keys()[-1] == f"{day}{hour}"
