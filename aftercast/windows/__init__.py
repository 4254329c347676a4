"""A move over a window of daily bars, against a benchmark. Skips and overrides share it."""
