"""The flags of the commands that import fills."""

from pathlib import Path
from typing import Annotated, Literal

import typer

FilesArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help="A broker's export, or a sheet of fills; - for standard input."
    ),
]
AccountOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Your name for the account, in place of the file's."),
]
PriceOption = Annotated[
    Literal["close"] | None,
    typer.Option(help="Use each day's close, whatever prices the file has."),
]
ShortsOption = Annotated[
    bool, typer.Option("--shorts", help="Take a sale beyond the position as a short sale.")
]
