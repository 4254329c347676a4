"""The tables of attribution."""

from dataclasses import replace

from aftercast.store.schema import Column, Table

# Each of a segment's figures, and the column with the same for the whole view.
CUMULATIVE = {
    "active_return_bps": "cumulative_active_bps",
    "sectors_bps": "cumulative_sectors_bps",
    "regions_bps": "cumulative_regions_bps",
    "themes_bps": "cumulative_themes_bps",
    "selection_residual_bps": "cumulative_residual_bps",
}


def _figure(name: str, description: str) -> Column:
    return Column(name, "number", description, nullable=True)


ATTRIBUTION_SEGMENTS = Table(
    "attribution_segments",
    "Each day, a house view's running segment valued to that close against the same holdings "
    "untilted. On the day that one version gives way to the next, both have a row.",
    (
        Column("view_id", "text", "The house view."),
        Column("version_id", "text", "The version whose chains make up the segment."),
        Column("date", "date", "Every calendar day from the first purchase to the view's expiry."),
        Column("run_id", "text", "The segment's latest chain."),
        _figure("active_return_bps", "Recorded less neutral, summed over the segment so far."),
        _figure("model_active_bps", "The same for the model's weights: the three groups' sum."),
        _figure("sectors_bps", "The sector tilts' Shapley share of the model's return."),
        _figure("regions_bps", "The region tilts' share."),
        _figure("themes_bps", "The theme tilts' share."),
        _figure("selection_residual_bps", "Active return less the model's."),
        *(
            _figure(total, f"`{figure}` summed over all the view's segments.")
            for figure, total in CUMULATIVE.items()
        ),
        Column(
            "counterfactual_quality",
            "text",
            "`approximate` once any of the segment's chains was compared with equal weights.",
            choices=("exact", "approximate"),
        ),
        Column(
            "dropped_weight_pct",
            "number",
            "The part of that chain which has no prices or exchange rates.",
            minimum=0,
            maximum=100,
        ),
        Column("waiting", "text", "Why figures are null: a suspect price step.", nullable=True),
        _figure("unclassified_weight_pct", "The part of that chain which lacks a tilted class."),
        Column("inputs_hash", "text", "Identifies the chains, classes and settings behind it."),
    ),
    key=("view_id", "date", "version_id"),
    period_column="date",
    grain="year",
)

SEGMENTS = replace(ATTRIBUTION_SEGMENTS, columns=ATTRIBUTION_SEGMENTS.columns[:-1])
