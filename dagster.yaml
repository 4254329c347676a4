# Keeps Dagster's history in quick SQLite files, wherever this file is copied.
instance_class:
  module: resources.dagster_instance
  class: Instance

# Dagster's instance: read by `dagster dev` in this folder, and installed in each home.
telemetry:
  enabled: false
nux:
  enabled: false

# Steps print nothing of their own, and capturing their output costs a process per run.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# Writers take turns by locks that die with them. A queue would keep a killed run's place for ever.
run_coordinator:
  module: dagster._core.run_coordinator
  class: DefaultRunCoordinator

# A backfill is one run, so the UI's advice against the default launcher does not apply.
run_launcher:
  module: resources.dagster_instance.launcher
  class: ProcessPerRunLauncher

# Sensors tick all day, and nearly every tick finds nothing.
retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days:
      skipped: 1
      failure: 30
      success: 90
