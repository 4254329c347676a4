"""The `report` stage. It stores no rows: it rewrites the page, and raises the Friday digest."""

import pandas as pd

from aftercast.home import Home
from aftercast.report.friday import friday_digests
from aftercast.report.page import write_report
from aftercast.stages import Update


def update_report(home: Home) -> Update:
    update = Update(pd.DataFrame(), alerts=friday_digests(home))
    if home.settings.report.refresh:
        page = write_report(home)
        update.warnings = page.problems
        update.metadata = {
            "page": str(page.path),
            "bytes": page.size,
            "needs attention": "\n".join(notice.headline for notice in page.notices) or "nothing",
        }
    return update
