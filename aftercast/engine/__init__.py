"""Running a stage: what it is asked, what it returns, how that is committed, how far it has got."""
