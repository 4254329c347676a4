# Dagster's instance: read by `dagster dev` in this folder, and installed in each home.
telemetry:
  enabled: false
nux:
  enabled: false

# Steps print nothing of their own, and capturing their output costs a process per run.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
