"""`up`."""

import typer

app = typer.Typer()
