"""Graphiti as a Dagster resource. Its URL and its secrets stay in the home, out of the UI."""

import dagster as dg

from aftercast.home import Home
from aftercast.mirror.ports import Graphiti
from resources.graphiti.connection import GraphitiConnection


class GraphitiResource(dg.ConfigurableResource["GraphitiResource"]):
    """The graph that a home's skips and their results are mirrored to."""

    def connect(self, home: Home) -> Graphiti:
        """Return the graph that the home's settings name. Nothing is opened until it is used."""
        return GraphitiConnection(home)
