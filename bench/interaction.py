"""How quickly the server starts and answers: rounds, job polling and long polls, through HTTP."""

import argparse
import asyncio
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import httpx

import termloom
from bench.common import built_corpus, corpus_file, fresh_client
from bench.watching import shared_memory
from termloom_deploy.data_folder import DataFolder

SEEDS = (["France", "Germany"], ["piano", "violin"], ["oxygen", "iron"], ["Einstein", "Newton"])
JUDGED, ROUNDS = 200, 25
POLLERS, POLLING_SECONDS, WAITERS = 8, 5, 200


def help_seconds() -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "termloom", "--help"], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def round_p95(corpus: termloom.Corpus, offset: int) -> str:
    return f"{statistics.quantiles(round_seconds(corpus, offset), n=20)[-1] * 1000:.0f} ms"


def round_seconds(corpus: termloom.Corpus, offset: int) -> list[float]:
    """Each round judges other terms, so that none is answered from the cache."""
    seconds = []
    for seeds in SEEDS:
        terms = [found.term for found in corpus.expand(seeds, limit=JUDGED + 2 * ROUNDS)]
        for first in range(offset, offset + ROUNDS):
            judged = terms[first : first + JUDGED - len(seeds)]
            started = time.perf_counter()
            corpus.expand([*seeds, *judged[:150]], judged[150:])
            seconds.append(time.perf_counter() - started)
    return seconds


class Getter:
    """Bare HTTP, since the load shares its cores with the server."""

    def __init__(self, url: str, key: str) -> None:
        self._url, self._key = httpx.URL(url), key

    async def repeat(self, path: str, seconds: float) -> int:
        """Asks on one connection until the time is up, and at least once. Gives the number of answers."""
        reader, writer = await asyncio.open_connection(self._url.host, self._url.port)
        request = (
            f"GET /v1{path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {self._key}\r\n\r\n".encode()
        )
        deadline, answers = time.perf_counter() + seconds, 0
        while not answers or time.perf_counter() < deadline:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(head.decode())
            await reader.readexactly(int(head.partition(b"Content-Length: ")[2].split()[0]))
            answers += 1
        writer.close()
        return answers


async def polling_rate(getter: Getter, job: termloom.Job) -> str:
    counts = await asyncio.gather(
        *(getter.repeat(f"/jobs/{job.id}", POLLING_SECONDS) for _ in range(POLLERS))
    )
    return f"{sum(counts) / POLLING_SECONDS:,.0f} requests a second"


async def waiting(getter: Getter, job: termloom.Job) -> str:
    waiters = [asyncio.create_task(getter.repeat(f"/jobs/{job.id}?wait=60", 0)) for _ in range(WAITERS)]
    await asyncio.sleep(3)
    held, started = sum(not waiter.done() for waiter in waiters), time.perf_counter()
    job.cancel()
    await asyncio.gather(*waiters)
    return f"{held} held, all answered {time.perf_counter() - started:.2f} s after its end"


def measure(name: str, data: Path) -> Iterator[tuple[str, str]]:
    yield "`termloom --help`", f"{statistics.median(help_seconds() for _ in range(5)):.2f} s"
    started = time.perf_counter()
    with fresh_client():
        yield "Server ready, on a new data folder", f"{time.perf_counter() - started:.1f} s"
        time.sleep(3)
        yield "Idle server, all processes (PSS)", f"{shared_memory():.0f} MB"

    file = corpus_file(name)
    with fresh_client(data) as client:
        corpus = built_corpus(client, name)
        built = corpus.build()
        built.wait()
        getter = Getter(client.transport.url, DataFolder.at(data).api_key())
        yield "Polling a job", asyncio.run(polling_rate(getter, built))
        yield f"A round on {name} with {JUDGED} judged terms, p95", round_p95(corpus, 0)

        other = client.corpora.create(f"busy-{time.time_ns()}", [file], language="en")
        build = other.build()
        while build.reload(0.5).progress.stage != "parsing" and not build.finished:
            pass
        yield "The same while another corpus builds", round_p95(corpus, ROUNDS)
        yield f"{WAITERS} clients waiting on one job", asyncio.run(waiting(getter, build))
        other.delete()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder; the corpus is built there unless it has been")
    parser.add_argument("--corpus", default="wiki_en")
    options = parser.parse_args()
    print("| What | Measured |\n| --- | ---: |")
    for what, figure in measure(options.corpus, options.data):
        print(f"| {what} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
