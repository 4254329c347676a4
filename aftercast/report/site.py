"""The report as a site: its page, and any list or detail when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from http import HTTPStatus
from urllib.parse import parse_qs, urlsplit

from aftercast.drilldown import Ref
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.report.links import ServedLinks
from aftercast.report.page import ReportPage, read_report, render_page
from aftercast.report.searching import Search, find

_GONE = "There is no such row or list. Its record may have been changed, archived or removed."


@dataclass
class Site:
    """The page is read afresh each time. Its lists are cut from that reading, so they add up."""

    # Called for each reading, since the settings may have been edited.
    open_home: Callable[[], Home]
    _home: Home | None = None
    _report: ReportPage | None = None

    def answer(self, url: str) -> tuple[HTTPStatus, bytes]:
        path, query = urlsplit(url).path, _query(url)
        # A list's search form sends the list's own address.
        query |= _query(query.get("of", [""])[0])
        try:
            if path == "/":
                return HTTPStatus.OK, self._read().html(ServedLinks())
            if path.startswith("/open/"):
                target = Ref(path.removeprefix("/open/"), tuple(query.get("key", ())))
                search = Search.of({name: values[-1] for name, values in query.items()})
                if page := self._open(self._report or self._read(), target, search):
                    return HTTPStatus.OK, page
            return HTTPStatus.NOT_FOUND, _problem("Not found", _GONE)
        except AftercastError as error:
            return HTTPStatus.INTERNAL_SERVER_ERROR, _problem("Could not be read", str(error))

    def _read(self) -> ReportPage:
        if self._home:
            self._home.close()
        self._report, self._home = None, replace(self.open_home(), run_reads={})
        self._report = read_report(self._home)
        return self._report

    def _open(self, report: ReportPage, target: Ref, search: Search) -> bytes | None:
        about = {"links": ServedLinks(), "target": target, "note": report.note}
        if make := report.lists.get(target.kind):
            if (rows := make(target.key)) is None:
                return None
            found = find(rows, search)
            return render_page("served_list.html", rows=rows, search=search, found=found, **about)
        details = report.details.get(target.kind)
        detail = details.open([target.key]).get(target.key) if details else None
        return render_page("served_detail.html", detail=detail, **about) if detail else None


def _query(url: str) -> dict[str, list[str]]:
    return parse_qs(url.partition("?")[2], keep_blank_values=True)


def _problem(title: str, problem: str) -> bytes:
    links = ServedLinks()
    return render_page("served_problem.html", title=title, problem=problem, links=links, note="")
