"""Graphiti as a Dagster resource."""

import dagster as dg

from aftercast.home import Home
from resources.graphiti.connection import GraphitiConnection


class GraphitiResource(dg.ConfigurableResource["GraphitiResource"]):
    def connect(self, home: Home) -> GraphitiConnection:
        return GraphitiConnection(home)
