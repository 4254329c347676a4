"""Redis: the queue of steps, and which workers are alive. Nothing in it needs to be kept."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import redis
from celery import Celery
from kombu.exceptions import OperationalError
from kombu.transport.redis import Channel

from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.settings.storage import REDIS_PASSWORD
from aftercast.store.ownership import home_id

TASK, ASSISTING = "aftercast.step", "aftercast.assist"
# Celery keeps a list for each priority, and takes from the lower number's first.
URGENT, USUAL = 0, 3
# A worker that has been silent for so long is taken to be gone.
SILENCE_SECONDS = 30
_TIMEOUTS = {"socket_timeout": 20, "socket_connect_timeout": 5}


class BrokerDown(AftercastError):
    """Redis cannot be reached, or refuses."""


class Broker:
    def __init__(self, home: Home) -> None:
        if not home.settings.storage.redis:
            raise AftercastError("This home has no `storage.redis`, which workers need.")
        self._place = home.settings.storage.redis
        self._url = _with_password(self._place, home.secret(REDIS_PASSWORD))
        self._client = redis.Redis.from_url(self._url, decode_responses=True, **_TIMEOUTS)
        # Named after the home, so that several can share a Redis.
        self.queue = f"aftercast-{home_id(home.path)}"

    def celery(self) -> Any:
        app = Celery("aftercast", set_as_current=False)
        app.conf.update(
            broker_read_url=self._url,
            broker_write_url=self._url,
            broker_transport_options={**_TIMEOUTS, "max_retries": 1},
            broker_connection_max_retries=None,
            task_default_queue=self.queue,
            # What a step did is in Dagster's event log.
            task_ignore_result=True,
            worker_prefetch_multiplier=1,
            # It applies to no task of ours, and Celery warns until it is set.
            worker_cancel_long_running_tasks_on_connection_loss=True,
            worker_enable_remote_control=False,
            worker_redirect_stdouts=False,
        )
        return app

    def send(self, order: dict[str, Any], task: str = TASK, priority: int = USUAL) -> None:
        with self._explaining(), self.celery() as app:
            app.send_task(task, kwargs=order, priority=priority, retry=False)

    def queued(self) -> int:
        with self._explaining():
            return sum(map(self._client.llen, (self.queue, f"{self.queue}{Channel.sep}{USUAL}")))

    def workers(self) -> dict[str, str]:
        """Map each live worker's name to the asset that it is working on, or to ""."""
        prefix = self._key("")
        with self._explaining():
            keys = sorted(self._client.scan_iter(f"{prefix}*", count=1000))
            found = zip(keys, self._client.mget(keys), strict=True)
        return {key.removeprefix(prefix): str(asset) for key, asset in found if asset is not None}

    def announce(self, worker: str, asset: str) -> None:
        with self._explaining():
            self._client.set(self._key(worker), asset, ex=SILENCE_SECONDS)

    def withdraw(self, worker: str) -> None:
        with self._explaining():
            self._client.delete(self._key(worker))

    def close(self) -> None:
        self._client.close()

    def _key(self, worker: str) -> str:
        return f"{self.queue}:worker:{worker}"

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except redis.AuthenticationError:
            raise BrokerDown(f"{self._place} refuses the login: set {REDIS_PASSWORD}.") from None
        except (redis.RedisError, OperationalError) as error:
            raise BrokerDown(f"{self._place} cannot be used: {str(error).rstrip('.')}.") from None


def _with_password(setting: str, password: str | None) -> str:
    url = urlsplit(setting)
    if password:
        user, _, host = url.netloc.rpartition("@")
        url = url._replace(netloc=f"{user.rstrip(':')}:{quote(password, safe='')}@{host}")
    if url.scheme == "rediss":
        # Celery would otherwise accept any certificate.
        query = {"ssl_cert_reqs": "required"} | dict(parse_qsl(url.query))
        url = url._replace(query=urlencode(query))
    return url.geturl()
