"""Everything that goes through Redis. All of it may be lost: the database is the truth."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import orjson
import redis
from celery import Celery
from kombu.exceptions import KombuError
from redis.backoff import NoBackoff
from redis.retry import Retry

from termloom_shared.plain import Json

TASK = "termloom.run"
ENDED_CHANNEL = "termloom:ended"
_ANSWER_SECONDS = 3600
_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}

log = logging.getLogger(__name__)


def celery_url(redis_url: str) -> str:
    return redis_url.replace("unix://", "redis+socket://", 1)


class Broker:
    def __init__(self, url: str) -> None:
        self.redis = redis.Redis.from_url(url, retry=Retry(NoBackoff(), 1), **_TIMEOUTS)
        self._celery = Celery(broker=celery_url(url), set_as_current=False)
        self._celery.conf.update(broker_transport_options={"max_retries": 0, **_TIMEOUTS})

    def send(self, job_id: str, address: str) -> None:
        with _tolerating_outage():
            self._celery.send_task(TASK, [job_id], queue=address, retry=False, ignore_result=True)

    def announce_end(self, job_id: str) -> None:
        with _tolerating_outage():
            self.redis.publish(ENDED_CHANNEL, job_id)

    def is_up(self) -> bool:
        with _tolerating_outage():
            return bool(self.redis.ping())
        return False

    def cached_answer(self, model_id: str, question: str) -> Json | None:
        with _tolerating_outage():
            answer = self.redis.get(f"termloom:answer:{model_id}:{question}")
            return orjson.loads(answer) if isinstance(answer, bytes) else None
        return None

    def cache_answer(self, model_id: str, question: str, answer: Json) -> None:
        with _tolerating_outage():
            encoded = orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)
            self.redis.set(f"termloom:answer:{model_id}:{question}", encoded, ex=_ANSWER_SECONDS)

    def forget_answers(self, model_id: str) -> None:
        with _tolerating_outage():
            for key in self.redis.scan_iter(f"termloom:answer:{model_id}:*", count=1000):
                self.redis.delete(key)


@contextmanager
def _tolerating_outage() -> Iterator[None]:
    try:
        yield
    except (redis.RedisError, KombuError, OSError) as error:
        log.warning("Redis is unreachable: %s", error)
