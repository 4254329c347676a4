"""What is asked of skips that needs a run."""

from collections.abc import Iterable, Mapping

from aftercast.home import Home
from aftercast.registry import PRICE_STAGE
from aftercast.skips.grader import SkipsGrader
from aftercast.skips.records import reopen_skips
from aftercast.skips.results import counterfactuals
from pipelines.run_report import Listener, RunReport
from pipelines.runner import run_outstanding


def rescore_skips(
    home: Home, reasons: Mapping[str, str], listener: Listener | None = None
) -> tuple[list[str], RunReport]:
    """Replace these skips' final results, each for its reason. Say what became of each."""
    before = _in_words(home, reasons)
    reopen_skips(home, reasons)
    assets = [stage.name for stage in (PRICE_STAGE, *SkipsGrader.stages)]
    report = run_outstanding(home, assets, listener)
    after = _in_words(home, reasons)
    return [f"{id} was {before[id]}, and is now {after[id]}." for id in reasons], report


def _in_words(home: Home, skip_ids: Iterable[str]) -> dict[str, str]:
    results = counterfactuals(home).set_index("skip_id").loc[list(skip_ids)]
    return {
        str(row.Index): f"{row.outcome_class} ({row.end_move_pct:+.2f}%)"
        + (", with a doubtful price" if row.price_doubtful else "")
        if row.status == "scored"
        else f"{row.status} ({row.detail})"
        for row in results.itertuples()
    }
