"""The report page's section on hypotheses: each one under test, with its charts."""

from typing import Any

from aftercast.drilldown import ref
from aftercast.home import Home
from aftercast.hypotheses import results, study_text
from aftercast.hypotheses.messages import REPLAYED, others_tried_text
from aftercast.hypotheses.records import BACKTEST, LIVE, load_hypotheses
from aftercast.hypotheses.report.charts import mean_path
from aftercast.hypotheses.report.rows import HypothesisRows
from aftercast.hypotheses.rules.study import Study
from aftercast.hypotheses.rules.verdict import INCONCLUSIVE
from aftercast.hypotheses.studies import study_phases
from aftercast.section import MOST_LISTED, Content, Level, Notice, capped


def gather(home: Home) -> Content:
    if not (records := load_hypotheses(home)) or (status := results.status(home)).empty:
        return Content()
    rows: dict[Any, Any] = {(row.hypothesis_id, row.phase): row for row in status.itertuples()}
    # Those with a verdict first, then the newest.
    lives = sorted(
        (row for row in rows.values() if row.phase == LIVE),
        key=lambda row: (row.verdict == INCONCLUSIVE, -row.hypothesis_id),
    )
    most, fewest = home.settings.report.most_charts, home.settings.hypotheses.min_independent_events
    behind = HypothesisRows(home, records, status, results.events(home))
    # The live phase is looked into once it has events enough, and until then the backtest.
    phases = {
        live.hypothesis_id: BACKTEST
        if live.independent < min(fewest, rows[live.hypothesis_id, BACKTEST].independent)
        else LIVE
        for live in lives[:most]
    }
    drawn = [record for record in records if record.hypothesis_id in phases]
    studies = study_phases(home, drawn, phases.items())

    def tested(live: Any) -> dict[str, Any]:
        number = live.hypothesis_id
        study = studies.get((number, phases[number]))
        return {
            "live": live,
            "backtest": rows[number, BACKTEST],
            "chart": behind.hit_rate_chart(number),
            "study": study and _study(home, study, phases[number]),
        }

    values = {
        "drawn": [tested(live) for live in lives[:most]],
        "listed": lives[most:][:MOST_LISTED],
        "count": len(lives),
        "others": others_tried_text(lives[0].others_tried),
        "replayed": REPLAYED,
    }
    decided = [
        Notice(
            Level.FINDING,
            f"Hypothesis {live.hypothesis_id} is {live.verdict.lower()} in its live test",
            f"{live.explanation} {live.context}",
            ref("events", live.hypothesis_id, LIVE),
        )
        for live in lives
        if live.verdict != INCONCLUSIVE and live.evidence
    ]
    lacking = [
        Notice(
            Level.CHECK,
            f"Hypothesis {live.hypothesis_id} is not fully checked",
            live.caveat,
            ref("hypothesis", live.hypothesis_id),
        )
        for live in lives
        if isinstance(live.caveat, str)
    ]
    notices = capped(decided, "more hypotheses have a verdict", ref("hypotheses"))
    notices += capped(lacking, "more hypotheses are not fully checked", ref("hypotheses"))
    return Content(values, notices, behind.lists(), behind.details())


def _study(home: Home, study: Study, phase: str) -> dict[str, Any]:
    return {
        "phase": phase,
        "title": study_text.path_title(study.theory),
        "band": study_text.BAND,
        "path": mean_path(study),
        "findings": study_text.findings(study, home.settings.hypotheses),
        "headings": study_text.HEADINGS,
        "tables": study_text.tables(study),
    }
