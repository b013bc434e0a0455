"""Everything that goes through Redis. All of it may be lost: the database is the truth."""

import logging
import time
import uuid
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import orjson
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from termloom_shared import exact_json
from termloom_shared.choices import installed_analyzers
from termloom_shared.counters import Counters
from termloom_shared.plain import Json

TASK = "termloom.run"
ENDED_CHANNEL = "termloom:ended"
_COUNTERS = "termloom:counters"
_ANALYZERS = "termloom:analyzers"
_ANSWER_SECONDS = 3600
_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}
_SLOW_FAILURE_SECONDS, _REST_SECONDS = 1, 4
_TOKEN_SECONDS = 0.01  # A process takes so much of a caller's rate at once, to save round trips.
_NO_TOKENS = iter(range(0))

# A token bucket, kept as the time at which it will be full again. Gives the milliseconds to wait.
_TAKE_TOKEN = """
local clock = redis.call('TIME')
local now, cost, depth = clock[1] * 1000 + clock[2] / 1000, tonumber(ARGV[1]), tonumber(ARGV[2])
local full_at = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now) + cost
if full_at - now > depth then return math.ceil(full_at - now - depth) end
redis.call('SET', KEYS[1], string.format('%.3f', full_at), 'PX', math.ceil(depth))
return 0
"""

log = logging.getLogger(__name__)


def celery_url(redis_url: str) -> str:
    return redis_url.replace("unix://", "redis+socket://", 1)


def _task_message(job_id: str, address: str) -> bytes:
    """In version 2 of Celery's protocol. Its own `send_task` is slow beside a short job."""
    tag = str(uuid.uuid4())
    delivery = {"exchange": "", "routing_key": address}
    return orjson.dumps(
        {
            "body": b64encode(orjson.dumps([[job_id], {}, {}])).decode(),
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "headers": {"lang": "py", "task": TASK, "id": tag, "ignore_result": True},
            "properties": {"body_encoding": "base64", "delivery_tag": tag, "delivery_info": delivery},
        }
    )


class Broker:
    def __init__(self, url: str) -> None:
        self.counters = Counters()
        self.redis = redis.Redis.from_url(url, retry=Retry(NoBackoff(), 1), **_TIMEOUTS)
        self._take_token = self.redis.register_script(_TAKE_TOKEN)
        self._tokens: dict[str, Iterator[int]] = {}
        self._resting_until = self._quiet_until = 0.0

    def send(self, job_id: str, address: str) -> None:
        self._try(self.redis.lpush, address, _task_message(job_id, address))

    def announce_end(self, job_id: str) -> None:
        self._try(self.redis.publish, ENDED_CHANNEL, job_id)

    def is_up(self) -> bool:
        return bool(self._try(self.redis.ping))

    def is_persistent(self) -> bool:
        """Whether it writes to its disk, as far as it says."""
        with suppress(redis.RedisError):  # Hosted servers refuse the command.
            settings: Any = self.redis.config_get("save", "appendonly")
            return bool(settings.get("save")) or settings.get("appendonly") == "yes"
        return False

    def announce_analyzers(self) -> None:
        """For batch workers, whose plug-ins the API may lack."""
        self._try(self.redis.sadd, _ANALYZERS, *installed_analyzers())

    def announced_analyzers(self) -> set[str]:
        return {name.decode() for name in self._try(self.redis.smembers, _ANALYZERS) or ()}

    def cached_answer(self, model_id: str, question: str) -> Json | None:
        answer = self._try(self.redis.get, f"termloom:answer:{model_id}:{question}")
        self.counters.count("cache_lookups", cache="answers", result="hit" if answer else "miss")
        return exact_json.loads(answer) if answer else None

    def cache_answer(self, model_id: str, question: str, answer: Json) -> None:
        encoded = exact_json.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)
        self._try(self.redis.set, f"termloom:answer:{model_id}:{question}", encoded, ex=_ANSWER_SECONDS)

    def forget_answers(self, model_id: str) -> None:
        def forget() -> None:
            for key in self.redis.scan_iter(f"termloom:answer:{model_id}:*", count=1000):
                self.redis.delete(key)

        self._try(forget)

    def seconds_until_allowed(self, caller: str, per_second: float, burst_seconds: float) -> float:
        """0 if the caller may make a request now, which is then counted. Everyone may while Redis is away."""
        if next(self._tokens.get(caller, _NO_TOKENS), None) is not None:
            return 0
        taken = max(1, int(per_second * _TOKEN_SECONDS))
        cost = 1000 * taken / per_second
        arguments = [cost, max(cost, 1000 * burst_seconds)]
        if not (pause := self._try(self._take_token, [f"termloom:rate:{caller}"], arguments) or 0):
            self._tokens[caller] = iter(range(taken - 1))
        return pause / 1000

    def send_counters(self) -> None:
        """What Redis does not take is dropped: to Prometheus, an outage looks like a restart."""
        batch = self.redis.pipeline(transaction=False)
        for key, amount in self.counters.take().items():
            batch.hincrbyfloat(_COUNTERS, key, amount)
        self._try(batch.execute)

    def counter_totals(self) -> dict[bytes, bytes]:
        self.send_counters()
        return self._try(self.redis.hgetall, _COUNTERS) or {}

    def _try(self, command: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """None while Redis is away. One that hangs is left alone for a while, or heartbeats would be late."""
        started = time.monotonic()
        if started < self._resting_until:
            return None
        try:
            return command(*args, **kwargs)
        except (redis.RedisError, OSError) as error:
            failed = time.monotonic()
            if failed - started > _SLOW_FAILURE_SECONDS:
                self._resting_until = failed + _REST_SECONDS
            if failed > self._quiet_until:
                self._quiet_until = failed + _REST_SECONDS
                log.warning("Redis is unreachable: %s", error)
            return None
