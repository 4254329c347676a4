"""Company facts from the SEC's EDGAR, which asks every caller to say who they are."""

from functools import cached_property
from typing import Self

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.figures.filers import FEED
from aftercast.market.figures.storing import Company
from aftercast.market.series import FeedDown, NoSuchData
from resources.http import HttpClient, Outage, Patience, Reply
from resources.rate_limit import RateLimit

_FACTS_URL, _TICKERS_URL = "https://data.sec.gov", "https://www.sec.gov"
# Half of the 10 requests a second that the SEC allows.
INTERVAL_SECONDS = 0.2
# A block lifts only after ten quiet minutes, so a batch does not keep asking.
_FAILURES_IN_AN_OUTAGE = 2


class SecFeed:
    name = FEED

    def __init__(
        self, contact: str, url: str | None, patience: Patience, limit: RateLimit | None = None
    ) -> None:
        limit = limit or RateLimit()
        self._facts, self._tickers = (
            HttpClient(
                "The SEC",
                url or usual,
                headers={"User-Agent": f"Aftercast {contact}"},
                patience=patience,
                interval=INTERVAL_SECONDS,
                limit=limit,
            )
            for usual in (_FACTS_URL, _TICKERS_URL)
        )
        self._outage, self._failures_in_a_row = Outage(), 0

    @classmethod
    def of(cls, home: Home) -> Self | None:
        """Make the client, if the home is online and has a contact address."""
        contact = home.settings.feeds.sec_contact
        if home.offline or not contact:
            return None
        return cls(
            contact, home.service_url(cls.name), Patience.of(home), RateLimit(home, cls.name)
        )

    def close(self) -> None:
        self._facts.close()
        self._tickers.close()

    def cik_of(self, symbol: str) -> int:
        """Look up today's owner of a ticker. The list is fetched once."""
        if symbol not in self._ciks:
            raise NoSuchData(f"The SEC lists no company as {symbol}.")
        return self._ciks[symbol]

    def company(self, cik: int) -> Company:
        reply = self._get(self._facts, f"api/xbrl/companyfacts/CIK{cik:010d}.json")
        if reply.status == 404:
            raise NoSuchData(f"The SEC has no facts for CIK {cik}.")
        document = reply.json()
        if document == {}:
            raise NoSuchData(f"The SEC has no facts for CIK {cik}.")
        try:
            company = Company.of(document)
        except InputError as error:
            raise FeedDown(f"The SEC sent something other than company facts. {error}") from None
        if company.cik != cik:
            raise FeedDown(f"The SEC sent the facts of CIK {company.cik} for CIK {cik}.")
        return company

    @cached_property
    def _ciks(self) -> dict[str, int]:
        reply = self._get(self._tickers, "files/company_tickers.json")
        try:
            ciks = {row["ticker"]: int(row["cik_str"]) for row in reply.json().values()}
        except (FeedDown, AttributeError, LookupError, TypeError, ValueError):
            ciks = {}
        if not ciks:
            self._outage.begin(f"The SEC sent no list of tickers (HTTP {reply.status}).")
            self._outage.raise_if_on()
        return ciks

    def _get(self, client: HttpClient, path: str) -> Reply:
        """Return a reply of status 200 or 404."""
        self._outage.raise_if_on()
        try:
            reply = client.get(path)
            if reply.status not in (200, 403, 404):
                raise FeedDown(f"The SEC answered with an error (HTTP {reply.status}).")
        except FeedDown as down:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _FAILURES_IN_AN_OUTAGE:
                self._outage.begin(str(down))
            raise
        if reply.status == 403:
            self._outage.begin(
                "The SEC refused the request (HTTP 403). Check feeds.sec_contact; "
                "after too many requests, it takes ten quiet minutes."
            )
            self._outage.raise_if_on()
        self._failures_in_a_row = 0
        return reply
