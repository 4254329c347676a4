"""The `[storage]` section."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from pydantic import Field, field_validator, model_validator

from aftercast.settings.base import Section

POSTGRES_PASSWORD = "AFTERCAST_POSTGRES_PASSWORD"
REDIS_PASSWORD = "AFTERCAST_REDIS_PASSWORD"


class StorageSettings(Section):
    postgres: str | None = Field(
        None,
        description="The database for the ledger, the locks and Dagster's history, like "
        f"`postgresql://user@host/database`. {POSTGRES_PASSWORD} is its password. "
        "`aftercast cluster move` sets it.",
    )
    redis: str | None = Field(
        None,
        description="Hands the steps of runs to workers, through a Redis like `redis://host`. "
        f"{REDIS_PASSWORD} is its password. It needs `postgres`.",
    )
    shared_folder: str | None = Field(
        None,
        description="The home is really in this folder, which every machine mounts: the warehouse, "
        "the other files, and every other setting.",
    )

    @field_validator("postgres")
    @classmethod
    def _postgres(cls, url: str | None) -> str | None:
        schemes = ("postgresql", "postgres", "postgresql+psycopg2")
        return _checked(url, schemes, "postgresql://user@host/database", POSTGRES_PASSWORD)

    @field_validator("redis")
    @classmethod
    def _redis(cls, url: str | None) -> str | None:
        if url and not (urlsplit(url).path.strip("/") or "0").isdecimal():
            raise ValueError("its database is a number, like redis://host:6379/0")
        return _checked(url, ("redis", "rediss"), "redis://host:6379/0", REDIS_PASSWORD)

    @field_validator("shared_folder")
    @classmethod
    def _absolute(cls, folder: str | None) -> str | None:
        if folder and not Path(folder).is_absolute():
            raise ValueError("write the whole path, like /mnt/desk/aftercast")
        return folder or None

    @model_validator(mode="after")
    def _workers_share_a_ledger(self) -> "StorageSettings":
        if self.redis and not self.postgres:
            raise ValueError("`redis` needs `postgres`, as workers must share a ledger")
        return self


def _checked(url: str | None, schemes: tuple[str, ...], example: str, secret: str) -> str | None:
    """Validate a server's URL. No message repeats any of it, since it may hold a password."""
    if not url:
        return None
    try:
        parts = urlsplit(url)
        usable = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError(f"write it like {example}")
    if parts.password or "password" in parse_qs(parts.query):
        raise ValueError(f"leave the password out, and set {secret} in the environment or .env")
    return url
