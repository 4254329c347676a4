"""The classes and statuses that a window can get. Importing it does not load pandas."""

# From the trade's best outcome to its worst.
CLASSES = (
    "missed_extreme_winner",
    "missed_winner",
    "neutral",
    "validated_skip",
    "dodged_loss",
    "dodged_disaster",
)
MISSED, DODGED = CLASSES[:2], CLASSES[-2:]
STATUSES = ("open", "pending", "price_mismatch", "scored", "no_data", "incomplete")
