"""Wakes long polls when their job ends: one Redis subscription for the whole process."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis

from termloom_shared.broker import ENDED_CHANNEL, Broker


class Wakeups:
    def __init__(self, broker: Broker, capacity: int) -> None:
        self._broker = broker
        self._places = threading.Semaphore(capacity)
        self._lock = threading.Lock()
        self._waiting: dict[str, set[threading.Event]] = defaultdict(set)
        threading.Thread(target=self._listen, name="wakeups", daemon=True).start()

    @contextmanager
    def watching(self, job_id: str) -> Iterator[threading.Event | None]:
        """An event that is set when the job ends, unless Redis is away. None if too many are waiting."""
        if not self._places.acquire(blocking=False):
            yield None
            return
        event = threading.Event()
        with self._lock:
            self._waiting[job_id].add(event)
        try:
            yield event
        finally:
            with self._lock:
                self._waiting[job_id].discard(event)
                if not self._waiting[job_id]:
                    del self._waiting[job_id]
            self._places.release()

    def _listen(self) -> None:
        while True:
            with suppress(redis.RedisError, OSError), self._broker.redis.pubsub() as channel:
                channel.subscribe(ENDED_CHANNEL)
                while True:
                    if message := channel.get_message(ignore_subscribe_messages=True, timeout=60):
                        with self._lock:
                            for event in self._waiting.get(message["data"].decode(), ()):
                                event.set()
            time.sleep(0.5)
