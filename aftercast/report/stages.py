"""The stages of the report."""

from aftercast.stages import Stage

STAGES: tuple[Stage, ...] = ()
