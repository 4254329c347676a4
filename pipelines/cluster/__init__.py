"""Using more than one machine: moving a home to Postgres, and running steps on Celery workers."""

from aftercast.extras import require_extra


def require_cluster(needed_by: str) -> None:
    require_extra("cluster", needed_by, "psycopg2", "dagster_postgres", "dagster_celery", "redis")
