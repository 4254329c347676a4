"""The reference pages, made from the code. `make docs` writes them."""

import json
import re
from collections import Counter
from datetime import date, time
from pathlib import Path
from textwrap import dedent

import typer
from pydantic import BaseModel

from aftercast.catalog import VIEWS
from aftercast.home import Home
from aftercast.settings.model import Settings
from aftercast_cli.main import app
from pipelines.build import build_defs

DOCS = Path(__file__).parents[2] / "docs"
ROOT = typer.main.get_command(app)
MADE = "<!-- Made by `make docs`. Edit the code, not this page. -->"


def commands(command=ROOT, path=()):
    """Every command that can be run, by its words. The global options come first."""
    children = getattr(command, "commands", {})
    if not path or not children or command.params:
        yield " ".join(path), command
    for name, child in children.items():
        if not child.hidden:
            yield from commands(child, (*path, name))


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(str(c).split()).replace("|", "\\|") for c in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _is_option(parameter):
    return parameter.param_type_name == "option"


def _spelling(parameter):
    if _is_option(parameter):
        spelling = parameter.get_help_record(typer.Context(ROOT))[0]
        spelling = re.sub(r"<(int|float)[ a-z]*>", "N", spelling.replace("<str>", "TEXT"))
        return spelling.replace("<path>", "PATH").replace("<", "").replace(">", "")
    name = (parameter.metavar or parameter.name.upper()).strip("[].")
    name += "..." if parameter.nargs == -1 else ""
    return name if parameter.required else f"[{name}]"


def _row(parameter):
    default = getattr(parameter.default, "value", parameter.default)
    shown = default not in (None, False, "", [], ())
    meaning = f"{parameter.help or ''}{f' Default: `{default}`.' if shown else ''}"
    return f"`{_spelling(parameter)}`", meaning


def _paragraph(text):
    # Click keeps the lines of a paragraph that starts with a backspace.
    return f"```\n{dedent(text[2:])}\n```" if text.startswith("\b") else " ".join(text.split())


def _command_section(name, command, shared):
    arguments = [p for p in command.params if not _is_option(p)]
    required = [p for p in command.params if _is_option(p) and p.required]
    usage = " ".join(["aftercast", name, *map(_spelling, arguments + required)])
    rows = [_row(p) for p in command.params if not p.hidden]
    own = [row for row in rows if row not in shared]
    also = ", ".join(f"`{row[0].strip('`').split()[0]}`" for row in rows if row in shared)
    return [
        f"## {name}",
        f"`{usage}`",
        *map(_paragraph, (command.help or "").split("\n\n")),
        *([_table(["Argument", "Meaning"], own)] if own else []),
        *([f"[Shared options](#shared-options): {also}."] if also else []),
    ]


def command_page():
    named = {name: command for name, command in commands() if name}
    options = Counter(_row(p) for c in named.values() for p in c.params if _is_option(p))
    shared = [row for row, uses in options.items() if uses >= 4]
    return [
        "# Commands",
        MADE,
        "Data goes to stdout; progress and warnings go to stderr. Exit 0: done, even if some "
        "results wait\nfor prices. Exit 1: failed, or some input rows were rejected and the good "
        "ones kept. Exit 2: wrong\nusage. In JSON, dates are `2024-10-01`, times "
        "`2024-10-01T12:00:00Z`, and unknown values null.",
        "## Global options",
        "These come before the command's name.",
        _table(["Option", "Meaning"], map(_row, ROOT.params)),
        "## Shared options",
        "These come after the name of a command that takes them.",
        _table(["Option", "Meaning"], shared),
        *(part for item in named.items() for part in _command_section(*item, shared)),
    ]


def table_page():
    parts = [
        "# Tables",
        MADE,
        "`aftercast sql` and the [Python API](python.md) read these. Times are in UTC. A type "
        "with `?` can be null.",
    ]
    for name, view in VIEWS.items():
        rows = [
            (
                f"`{column.name}`",
                column.kind + "?" * column.nullable,
                f"{column.description} {', '.join(f'`{choice}`' for choice in column.choices)}",
            )
            for column in view.table.columns
        ]
        parts += [f"## {name}", view.table.description, _table(["Column", "Type", "Meaning"], rows)]
    return parts


def sections(model=None, path=""):
    """Each section of the settings, as its name and its (key, default, description) rows."""
    model = model or Settings()
    values = {key: getattr(model, key) for key in type(model).model_fields}
    nested = {key: value for key, value in values.items() if isinstance(value, BaseModel)}
    fields = type(model).model_fields
    yield path, [(k, v, fields[k].description) for k, v in values.items() if k not in nested]
    for key, section in nested.items():
        yield from sections(section, f"{path}.{key}".lstrip("."))


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, date | time):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False, default=sorted)


def settings_page():
    parts = [
        "# Settings",
        MADE,
        "Settings are in `aftercast.toml` in the home, each under the `[section]` named below. An "
        "unknown key is\nan error. Secrets are not settings: they come from the environment, or "
        "from `.env` in the home. So\ncan a service's URL, as `AFTERCAST_YAHOO_URL` and the like.",
    ]
    for name, keys in sections():
        rows = [(f"`{k}`", "" if v is None else f"`{_toml(v)}`", text) for k, v, text in keys]
        if rows:
            parts += [f"## {name or 'Top level'}", _table(["Key", "Default", "Meaning"], rows)]
    return parts


def asset_graph():
    """The graph of a home that has every asset, as Mermaid."""
    settings = Settings.model_validate({"graphiti": {"url": "kuzu:graph"}})
    graph = build_defs(Home(Path("unused"), settings)).resolve_asset_graph()
    lines = ["flowchart LR"]
    lines += sorted(f"    {key.path[0]}([{key.path[0]}])" for key in graph.external_asset_keys)
    for key in graph.toposorted_asset_keys:
        if parents := sorted(parent.path[0] for parent in graph.get(key).parent_keys):
            lines.append(f"    {' & '.join(parents)} --> {key.path[0]}")
    return "\n".join(lines)


def architecture_page():
    written = (DOCS / "architecture.md").read_text().rstrip()
    return [re.sub(r"(?s)(?<=```mermaid\n).*?(?=```)", asset_graph() + "\n", written, count=1)]


PAGES = {
    "architecture.md": architecture_page,
    "commands.md": command_page,
    "tables.md": table_page,
    "settings.md": settings_page,
}


def text_of(name):
    return "\n\n".join(PAGES[name]()) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(text_of(page))
