"""What a house view's tilts earned against the same holdings untilted."""
