"""All that touches Dagster's private API. `dagster.yaml` names `Instance` by this package."""

from resources.dagster_instance.instance import Instance

__all__ = ["Instance"]
