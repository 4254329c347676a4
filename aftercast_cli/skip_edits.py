"""`skip edit`, `skip history` and `skip reasons`: tidying the journal."""

from typing import Annotated

import typer

from aftercast.errors import UsageError
from aftercast.market.series import Basis
from aftercast.wording import counted, first_few, shortened
from aftercast_cli.common import FormatOption, SkipArgument, SkipDate, YesOption, confirm, open_home
from aftercast_cli.limits import LimitOption, newest
from aftercast_cli.output import Format, emit, say, warn

DateText = Annotated[
    str | None,
    typer.Option(
        "--date", metavar="DATE", help="Like 2024-10-01, yesterday or friday, where it trades."
    ),
]
Window = Annotated[
    str | None, typer.Option(metavar="SPAN", help="Calendar days until it is scored, or like 2w.")
]
Stop = Annotated[str | None, typer.Option(metavar="PRICE", help="Your plan's stop.")]
Target = Annotated[str | None, typer.Option(metavar="PRICE", help="Your plan's target.")]
Entry = Annotated[
    str | None, typer.Option(metavar="PRICE", help="Where the plan starts, if not at the price.")
]
Size = Annotated[
    str | None, typer.Option(metavar="SHARES", help="The plan's size, for a result in money.")
]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A tag. Repeat it for more.")]
Fields = Annotated[
    list[str] | None,
    typer.Option("--field", metavar="NAME=VALUE", help="A field of your own. Repeat it for more."),
]
Text = Annotated[str | None, typer.Option(help="Its new text.")]


def edit(
    ctx: typer.Context,
    skip: Annotated[str, SkipArgument],
    day: SkipDate = None,
    reason: Text = None,
    price: Annotated[str | None, typer.Option(help="As quoted that day, or `close`.")] = None,
    basis: Annotated[Basis | None, typer.Option(help="As for `skip add`.")] = None,
    new_day: DateText = None,
    window: Window = None,
    side: Annotated[str | None, typer.Option(help="long or short.")] = None,
    setup_type: Text = None,
    setup_grade: Text = None,
    cluster: Text = None,
    reason_detail: Text = None,
    thesis: Text = None,
    stop: Stop = None,
    target: Target = None,
    entry: Entry = None,
    size: Size = None,
    tags: Tags = None,
    untag: Annotated[list[str] | None, typer.Option(help="A tag to take off.")] = None,
    fields: Fields = None,
    why: Annotated[str | None, typer.Option(help="Why it changes, for its history.")] = None,
) -> None:
    """Change a skip. It keeps its id and its history. An empty value clears a field.

    A new label changes no grade. A new price, date, window or side is graded again by the next run.
    """
    from aftercast.skips.editing import SkipEdit, edit_skip
    from aftercast.skips.entry import own_only
    from aftercast.skips.own_fields import read_field
    from aftercast.skips.records import find_skip

    own = {"stop": stop, "target": target, "entry": entry, "size": size}
    own |= {"reason_detail": reason_detail, "thesis_at_skip": thesis}
    given = {name: value for name, value in own.items() if value is not None}
    change = SkipEdit(
        reason=reason,
        price=price,
        adjusted=basis and basis == "adjusted",
        date=new_day,
        window=window,
        side=side,
        setup_type=setup_type,
        setup_grade=setup_grade,
        cluster_name=cluster,
        fields={**own_only(dict(map(read_field, fields or ()))), **given} or None,
        add_tags=tags or (),
        remove_tags=untag or (),
    )
    if change == SkipEdit():
        raise UsageError('Say what to change, such as --reason "chased price" or --stop 115.')
    home = open_home(ctx)
    say(str(edit_skip(home, find_skip(home, skip, day), change, why)))


def history(
    ctx: typer.Context,
    skip: Annotated[str | None, SkipArgument] = None,
    day: SkipDate = None,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show the edits of one skip, or of all."""
    from aftercast.skips.history import list_edits
    from aftercast.skips.records import find_skip
    from aftercast.skips.schemas import SKIP_EDITS

    home = open_home(ctx)
    edits = list_edits(home, find_skip(home, skip, day)) if skip else list_edits(home)
    if output is Format.TABLE:
        for row in edits:
            row |= {"on": row["recorded_at"].date(), "late": "yes" * row["after_result"]}
    columns = {"on": "on", "skip_id": "skip", "field": "field", "old_value": "was"}
    columns |= {"new_value": "became", "late": "result known", "why": "why"}
    with newest(edits, limit, output) as shown:
        emit(shown, output, SKIP_EDITS, columns, empty="Nothing has been edited.")


def reasons(
    ctx: typer.Context,
    merge: Annotated[
        list[str] | None,
        typer.Option(metavar="REASON", help="Count this reason as another. Repeat it for more."),
    ] = None,
    into: Annotated[
        str | None, typer.Option(metavar="REASON", help="The reason to merge into, or a new name.")
    ] = None,
    suggested: Annotated[
        bool, typer.Option("--merge-suggested", help="Make every merge that the list suggests.")
    ] = False,
    split: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Take a reason out of its merge, or undo a merge."),
    ] = None,
    yes: YesOption = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """List your reasons, with those that look alike. Merging or splitting changes no record."""
    from aftercast.skips import reasons as known

    if bool(merge) != (into is not None):
        raise UsageError('A merge needs both: --merge "too extendd" --into "too extended".')
    if sum(map(bool, (merge, suggested, split))) > 1:
        raise UsageError("Give one of --merge, --merge-suggested and --split at a time.")
    home = open_home(ctx)
    done = [known.merge_reasons(home, merge, into)] if merge and into is not None else []
    done += [known.split_reason(home, split)] if split else []
    if suggested:
        merges = known.suggested_merges(known.list_reasons(home))
        warn(*(f"{first_few(names)} → {name}" for name, names in merges.items()))
        if merges:
            confirm(f"Make {counted(len(merges), 'merge')}?", yes)
        done = [known.merge_reasons(home, names, name) for name, names in merges.items()]
        done = done or ["No two reasons look alike."]
    (say if output is Format.TABLE else warn)(*done)
    rows = known.list_reasons(home)
    if output is not Format.TABLE:
        emit(rows, output, columns=known.FIELDS)
    elif not done:
        for row in rows:
            others = [shortened(text, 40) for text in row["spellings"] if text != row["reason"]]
            row["others"] = first_few(others, 4, " | ")
        columns = {"reason": "reason", "skips": "skips", "similar_to": "looks like"}
        columns["others"] = "also written"
        emit(
            rows, output, columns=columns, empty="No skips yet. Log one with `aftercast skip add`."
        )
        if known.suggested_merges(rows):
            say("\n`--merge-suggested` merges those that look alike, and `--merge A --into B` any.")
