"""The tables of trades' results."""

from typing import Literal

from aftercast.evidence.verdicts import VERDICTS
from aftercast.store.schema import Column, Table
from aftercast.windows.outcomes import STATUSES

HORIZONS = (30, 90, 365)
KINDS = ("open", "add", "trim", "close")
HABITS = (
    *("chased", "bought_the_dip", "averaged_down"),
    *("sold_a_winner", "sold_a_loser", "oversized"),
)
SummaryGrouping = Literal["all", "year", "account", "ticker"]


def _figure(name: str, description: str) -> Column:
    return Column(name, "number", description, nullable=True)


def _count(name: str, description: str) -> Column:
    return Column(name, "integer", description, minimum=0)


def _text(name: str, description: str) -> Column:
    return Column(name, "text", description, nullable=True)


_ACCOUNT = Column("account", "text", "The account's name, never its whole number.")
_TICKER = Column("ticker", "text", "In Yahoo's spelling, as it was when the fill was entered.")
_CURRENCY = Column("currency", "text", "The listing's. `GBp`, `ZAc` and `ILA` are hundredths.")
_INSTRUMENT = Column("instrument_id", "integer", "Stays the same when the ticker is renamed.")

DECISIONS = Table(
    "trade_decisions",
    "Each day's buying or selling of one stock in one account, graded over each horizon.",
    (
        _ACCOUNT,
        _TICKER,
        Column("date", "date", "The exchange's own date."),
        Column("side", "text", "A short sale is a sale.", choices=("buy", "sell")),
        Column("kind", "text", "What it did to the position.", choices=KINDS),
        Column("quantity", "number", "Its fills' shares, as traded.", positive=True),
        _figure("price", "Their volume-weighted price."),
        _CURRENCY,
        Column("horizon_days", "integer", "The window, in calendar days.", positive=True),
        Column("expiry", "date", "The window's last day."),
        Column("status", "text", "As for a skip.", choices=STATUSES),
        _figure("end_move_pct", "The stock's move from the price to the window's last close."),
        _text("benchmark", "Its market's benchmark, once scored."),
        _figure("excess_move_pct", "The end move less the benchmark's."),
        _figure("edge_pct", "The excess move for a buy, and minus it for a sale."),
        _figure("value_added", "The edge on its amount, in `currency`."),
        _figure("versus_kept_pct", "For a sale: the mean move of the longs kept, less its own."),
        _text("habits", "Its habits, parted by spaces."),
        _text("setup_type", "From its fills."),
        _text("reason", "From its fills."),
        _text("other_fields", "From its fills, as a JSON object."),
        Column("before_history", "flag", "Whether it sold shares that no fill had bought."),
        Column("price_doubtful", "flag", "Far from that day's prices, and so in no average."),
        _text("detail", "Why it is not scored, or what looks wrong."),
        _INSTRUMENT,
    ),
    key=("date", "account", "ticker", "side", "horizon_days"),
    period_column="date",
    grain="year",
)

ROUND_TRIPS = Table(
    "round_trips",
    "Each position from flat to flat. An open one is valued at its last close.",
    (
        _ACCOUNT,
        _TICKER,
        Column("side", "text", "Of the position.", choices=("long", "short")),
        Column("opened", "date", "The date of its first fill."),
        Column("closed", "date", "The date of its last. Null while it is open.", nullable=True),
        Column("number", "integer", "Tells apart those opened on one day.", positive=True),
        _CURRENCY,
        _figure("cost", "The amounts of its opening and adding fills."),
        _figure("fees", "Those of all its fills."),
        _figure("pnl", "Sales less purchases and fees, without dividends."),
        _figure("dividends", "Before tax, with spin-offs at their value. A short pays them."),
        _figure("return_pct", "`pnl` over `cost`."),
        _figure("r_multiple", "`pnl` over what its first decision would have lost at its stop."),
        _figure("mfe_pct", "Its best price against its first decision's, signed by side."),
        _figure("mae_pct", "Its worst price, likewise."),
        Column("valued_on", "date", "The close that values an open one.", nullable=True),
        _text("detail", "Why a figure is missing, or what it assumes."),
        _INSTRUMENT,
    ),
    key=("opened", "account", "ticker", "number"),
    period_column="opened",
    grain="year",
)

SUMMARY = Table(
    "trade_summary",
    "What the fills gained against the same money in the index.",
    (
        Column("group", "text", "`all`, or the year, account or ticker."),
        Column("currency", "text", "The base currency, which every amount is in."),
        Column("as_of", "date", "The latest close used.", nullable=True),
        _count("fills", "Its fills, apart from opening positions and transfers."),
        _count("left_out", "Those that could not be valued. The amounts are of the others."),
        _figure("bought", "The amounts of the purchases."),
        _figure("sold", "The amounts of the sales."),
        _figure("fees", "The fees of both."),
        _figure("gain", "What they gained, with dividends and after fees."),
        _figure("index_gain", "What the same money gained in the benchmark, with its dividends."),
        _figure("versus_index", "`gain` less `index_gain`."),
        _figure("from_buying", "The purchases' part of that: the result if nothing had been sold."),
        _figure("from_selling", "The sales' part: what selling added to keeping the shares."),
        _count("realised_gains", "Sales above average cost, by an account with two or more longs."),
        _count("paper_gains", "Longs left unsold on those days that were above their cost."),
        _count("realised_losses", "Such sales below average cost."),
        _count("paper_losses", "Unsold longs below their cost."),
        _figure("pgr", "The proportion of gains realised, from 0 to 1."),
        _figure("plr", "The proportion of losses realised."),
    ),
    key=("group",),
)

SCORECARD = Table(
    "trade_scorecard",
    "What each group of decisions gained against the benchmark.",
    (
        Column("group", "text", "The kind, habit, setup type or other value."),
        Column("horizon_days", "integer", "The window that every figure is of."),
        _count("decisions", "All of its decisions, scored or not."),
        _count("scored", "Those with an edge and no doubt. Every figure is of these."),
        _count("open", "Those whose window has not ended."),
        _count("weeks", "How many different weeks the scored ones were made in."),
        _figure("mean_edge_pct", "Their mean edge."),
        _figure("median_edge_pct", "Their median edge."),
        _figure("edge_low_pct", "The low end of the interval that decides the verdict."),
        _figure("edge_high_pct", "The high end."),
        _figure("mean_versus_kept_pct", "The mean for its sales. No verdict rests on it."),
        Column("verdict", "text", "In plain words.", choices=VERDICTS),
        Column("why", "text", "What the verdict rests on, or what it still lacks."),
    ),
    key=("group",),
)
