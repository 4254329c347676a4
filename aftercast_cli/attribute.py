"""`attribute`."""

import typer

app = typer.Typer()
