"""The tool that brings results up to date."""

from pydantic import BaseModel, Field

from aftercast.home import Home
from pipelines import runner


class Ran(BaseModel):
    ran: bool = Field(description="False if nothing was outstanding.")
    summaries: list[str]
    warnings: list[str]
    failures: list[str]


def run_outstanding(home: Home) -> Ran:
    """Fetch missing prices and grade everything that is due, as `aftercast run` does.

    Alerts that this raises stay queued. It can take minutes on a long history.
    """
    report = runner.run_outstanding(home)
    return Ran(
        ran=bool(report.plans),
        summaries=report.summaries,
        warnings=report.warnings,
        failures=report.failures,
    )


READS = ()
WRITES = (run_outstanding,)
