"""Jobs, schedules, sensors and the planner that decides what to run."""
