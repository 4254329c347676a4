"""Charts and the templates that draw them, for the report page and for Dagster."""
