"""Every layout that is recognised, in the order in which they are tried."""

from aftercast.intake.grid import Grid
from aftercast.intake.options import ReadOptions
from aftercast.parsing.text import InputFile
from aftercast.trades.brokers import sheet

LAYOUTS = (sheet.ARK,)
PARTS = ()


def read_markup(content: InputFile, options: ReadOptions) -> Grid | None:
    return None
