"""The stages of the mirror."""

from aftercast.stages import Stage

STAGES: tuple[Stage, ...] = ()
