"""`cluster`."""

import typer

app = typer.Typer()
