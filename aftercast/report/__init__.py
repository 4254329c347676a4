"""Charts and pages. They show results and compute none."""
