"""Instruments, calendars and prices as traded. Nothing here knows of a grader."""
