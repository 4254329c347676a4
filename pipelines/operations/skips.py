"""What is asked of skips that needs a run."""

from aftercast.catalog import PRICE_STAGE
from aftercast.home import Home
from aftercast.skips.grader import GRADER
from aftercast.skips.records import reopen_skip
from aftercast.skips.results import counterfactuals
from pipelines.runner import Listener, RunReport, run_outstanding


def rescore_skip(
    home: Home, skip_id: str, why: str, listener: Listener | None = None
) -> tuple[str, str, RunReport]:
    """Replaces a final result. Returns it and the new one, each in a few words."""
    before = _in_words(home, skip_id)
    reopen_skip(home, skip_id, why)
    assets = [stage.name for stage in (PRICE_STAGE, *GRADER.stages)]
    report = run_outstanding(home, assets, listener)
    return before, _in_words(home, skip_id), report


def _in_words(home: Home, skip_id: str) -> str:
    result = counterfactuals(home).set_index("skip_id").loc[skip_id]
    if str(result["status"]) == "scored":
        return f"{result['outcome_class']} ({result['end_move_pct']:+.2f}%)"
    return f"{result['status']} ({result['detail']})"
