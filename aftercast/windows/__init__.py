"""A move over a window of daily bars, against a benchmark. Any grader may score one."""
