"""Charts, a module per grader. The page and Dagster's UI draw the same ones."""
