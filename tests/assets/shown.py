"""What Dagster's UI would show of a home, read from its instance."""

from contextlib import closing, contextmanager

import dagster as dg

from pipelines.instance import open_instance


@contextmanager
def instance_of(cli):
    with closing(cli.open()) as home, open_instance(home) as instance:
        yield instance


def page(cli, asset, partition=None):
    """The metadata of a partition's page, or of the asset's overview. A table is a list of rows."""
    wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=partition and [partition])
    with instance_of(cli) as instance:
        [record] = instance.fetch_materializations(wanted, limit=1).records
    return {
        name: _rows(entry) if hasattr(entry, "records") else entry.value
        for name, entry in record.asset_materialization.metadata.items()
    }


def _rows(table):
    return [{c.name: row.data[c.name] for c in table.schema.columns} for row in table.records]


def warnings(cli):
    """The cause and the fix of each check whose last result was a failure, by `asset.check`."""
    failed = {}
    with instance_of(cli) as instance:
        kind = dg.DagsterEventType.ASSET_CHECK_EVALUATION
        for run_id in reversed(instance.get_run_ids()):
            for entry in instance.all_logs(run_id, kind):
                result = entry.dagster_event.event_specific_data
                name = f"{result.asset_key.to_user_string()}.{result.check_name}"
                failed.pop(name, None)
                if not result.passed:
                    # The UI reads a description as Markdown.
                    assert (result.severity, result.description) == (
                        dg.AssetCheckSeverity.WARN,
                        None,
                    )
                    failed[name] = " | ".join(result.metadata[k].value for k in ("cause", "fix"))
    return failed
