"""`classify`."""

import typer

app = typer.Typer()
