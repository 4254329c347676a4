"""The weekly review in words: Friday's digest, and the longer form for a terminal or a chat."""

from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from aftercast.clock import readable_time
from aftercast.report.week import WeekReview
from aftercast.weekly import Listing, WeekItem
from aftercast.wording import shortened, signed_pct

NOTHING = "Nothing was open, due or being watched in this week."
_PHONE_ITEMS = 5


def digest_text(review: WeekReview) -> str:
    """Write the short form, which has every part's summary and warnings, but no listing."""
    title = review.parts[0][0].title.upper() if len(review.parts) == 1 else None
    heading = f"📅 YOUR WEEK{f' IN {title}' if title else ''} — {review.scope.week.friday}"
    blocks = list(_blocks(review, lambda listing: [], titled=title is None))
    return "\n".join([heading, *_marked(review.warnings), *[""] * (not title), "\n\n".join(blocks)])


def review_text(review: WeekReview, lay_out: Callable[[Listing], list[str]]) -> str:
    """Write the whole review. `lay_out` gives the lines of one listing."""
    week, end = review.scope.week, review.scope.end
    so_far = "So far, as" if end < week.ends_at else "As"
    lines = [
        f"📅 YOUR WEEK — {week.friday}",
        f"{week.first:%a %d %b} to {week.last:%a %d %b}. {so_far} of {readable_time(end)}.",
        *_marked(review.warnings),
    ]
    return "\n\n".join(["\n".join(lines), *(list(_blocks(review, lay_out)) or [NOTHING])])


def phone_lines(listing: Listing) -> list[str]:
    """Lay a listing out as a few short lines, and count the rest."""
    lines = [f"• {_phrase(item, listing)}" for item in listing.items[:_PHONE_ITEMS]]
    rest = len(listing.items) - len(lines)
    return lines + [f"…and {rest:,} more: `aftercast week` has them."] * bool(rest)


def _phrase(item: WeekItem, listing: Listing) -> str:
    shown = {name: value for name in listing.columns if pd.notna(value := getattr(item, name))}
    name = f"#{item.subject}" if item.subject.isdigit() else item.subject
    figures = [signed_pct(shown["move_pct"])] if "move_pct" in shown else []
    figures += [shown["status"].replace("_", " ")] if "status" in shown else []
    figures += [f"plan {shown['plan']}"] if "plan" in shown else []
    figures += [f"{listing.columns['date']} {item.date:%a %d %b}"] if "date" in shown else []
    return f"{name} {', '.join(figures)}".strip() + f" — {shortened(item.text or '', 160)}"


def _blocks(
    review: WeekReview, lay_out: Callable[[Listing], list[str]], titled: bool = True
) -> Iterator[str]:
    for grader, part in review.parts:
        title = [grader.title.upper()] if titled else []
        yield "\n".join([*title, *part.summary, *_marked(part.warnings)])
        for listing in part.listings:
            if listing.items and (lines := lay_out(listing)):
                heading = listing.heading + " (provisional)" * listing.provisional
                yield "\n".join([f"{heading}:", *lines])
        if part.context:
            yield "\n".join(part.context)


def _marked(warnings: Sequence[str]) -> list[str]:
    return [f"⚠️ {warning}" for warning in warnings]
