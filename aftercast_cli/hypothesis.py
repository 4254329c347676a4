"""`hypothesis`."""

import typer

app = typer.Typer()
