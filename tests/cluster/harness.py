"""Breaks a cluster while users work: `python -m tests.cluster.harness --faults 1000 --wave 50 --seed 2`.

Faults come in overlapping waves. The seed settles their kinds, order, starts and lengths.
"""

import argparse
import logging
import os
import random
import signal
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import termloom
from tests.cluster import audit
from tests.cluster.compose import IS_ROOT
from tests.cluster.faults import EVERY_NTH_ROUND, KINDS, LINKED, Faults, killing_steps, mount_small_disks
from tests.cluster.loopback import Cluster
from tests.cluster.receiver import Receiver
from tests.cluster.users import User
from tests.waiting import eventually

_RESUME_SECONDS, _STUCK_SECONDS = 30, 180
_SECONDS_APART = 1.2  # On average, between the starts of a wave's faults.
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.5, 8
_USERS = 2
_SETTINGS = {
    "TERMLOOM_LEASE_SECONDS": "8",  # Several faults last until a lease has lapsed.
    "TERMLOOM_MAX_ATTEMPTS": "100",  # Faults aim at running jobs, and may well hit one five times.
    "TERMLOOM_SEGMENT_TOKENS": "30000",  # A batch is then several segments, and a deletion an increment.
    "TERMLOOM_UPLOAD_PIECE_BYTES": "200000",
}


def waves(count, size, chance):
    """Kinds come in shuffled rounds, of which the first has them all. Short faults are the commonest."""
    rounds = (
        [kind for kind in KINDS if number % EVERY_NTH_ROUND.get(kind, 1) == 0] for number in range(count)
    )
    kinds = [kind for due in rounds for kind in chance.sample(due, len(due))][:count]
    plan = [
        (
            kind,
            (place % size + chance.random()) * _SECONDS_APART,
            _SHORTEST_SECONDS * (_LONGEST_SECONDS / _SHORTEST_SECONDS) ** chance.random(),
            chance.random(),
        )
        for place, kind in enumerate(kinds)
    ]
    return [plan[start : start + size] for start in range(0, count, size)]


def run(plan):
    started = time.monotonic()

    def say(news):
        print(f"{(time.monotonic() - started) / 60:5.1f} min  {news}", file=sys.stderr)

    with Receiver() as receiver:
        cluster = Cluster({**_SETTINGS, "TERMLOOM_WEBHOOK_HOSTS": receiver.host})
        mount_small_disks(cluster)
        for name in LINKED:
            cluster[name].connect_through_links()
        with cluster, termloom.Client(cluster.url, cluster.key) as operator, ExitStack() as stack:
            backends = cluster.backends()
            audit.install(backends.database)
            stack.enter_context(killing_steps(cluster, backends, (audit.MERGE_STEP, audit.INCREMENT_STEP)))
            users = [
                _new_user(operator, cluster, backends, f"user-{number}", receiver) for number in range(_USERS)
            ]
            eventually(lambda: all(user.has_model.is_set() for user in _unharmed(users)), 600)
            faults, recoveries = Faults(cluster, backends), []
            for number, wave in enumerate(plan, 1):
                _strike(faults, wave, cluster.folder / "faults.log")
                recoveries.append(audit.seconds_to_resume(backends, cluster, _STUCK_SECONDS))
                done = ", ".join(f"{count} {what}" for what, count in _done(_unharmed(users)).items())
                say(f"Wave {number} of {len(plan)}: resumed in {recoveries[-1]:.1f} s. So far {done}")
            for user in users:
                user.stopping.set()
            eventually(lambda: not any(user.is_alive() for user in _unharmed(users)), 1200)
            say("The users have checked and deleted their last corpora")
            jobs = {id for user in _unharmed(users) for id in user.job_ids}
            audit.check_announcements(receiver, jobs)
            retries = audit.check_history(backends.database)
            audit.check_nothing_is_left(backends)
            figures = _report(plan, _done(users), jobs, retries, recoveries)
            figures["Merges, and steps of increments, cut short and run again"] = "{}, {}".format(
                *audit.check_steps(backends.database)
            )
            print(
                "| Measure | Result |\n| --- | --- |",
                *(f"| {name} | {value} |" for name, value in figures.items()),
                sep="\n",
            )
            slow = [round(seconds) for seconds in recoveries if seconds > _RESUME_SECONDS]
            assert len(slow) <= len(plan) // 10, f"Nothing was lost, but work took {slow} s to resume"


def _new_user(operator, cluster, backends, name, receiver):
    user = User(name, cluster, operator.keys.create(name, "admin", name)["secret"], backends)
    user.client.webhooks.create(receiver.url)
    user.start()
    return user


def _unharmed(users):
    for user in users:
        if user.error:
            raise user.error
    return users


def _done(users):
    return sum((user.done.copy() for user in users), Counter())


def _strike(faults, wave, log):
    def inject(kind, delay, seconds, seed):
        time.sleep(delay)
        began = time.strftime("%T", time.gmtime())
        getattr(faults, kind)(random.Random(seed), seconds)
        with log.open("a") as file:
            print(began, "to", time.strftime("%T", time.gmtime()), kind, f"{seconds:.1f} s", file=file)

    with ThreadPoolExecutor(len(wave)) as pool:
        for outcome in [pool.submit(inject, *fault) for fault in wave]:
            outcome.result()


def _report(plan, done, jobs, retries, recoveries):
    kinds = [kind for wave in plan for kind, *_ in wave]
    median, longest = statistics.median(recoveries), max(recoveries)
    return {
        "Faults": f"{len(kinds):,} of {len(set(kinds))} kinds, in {len(plan)} waves",
        "Uploads and builds, all intact": f"{done['batches']} each, {done['documents']:,} documents",
        "Documents deleted or replaced, all gone": done["removals"],
        "Judgements, all intact": done["judgements"],
        "Relations, all equal to fresh ones": done["corpora"],
        "Jobs, all succeeded and announced by webhook": len(jobs),
        "Attempts cut short and run again": retries,
        "Seconds until work resumed, median and longest": f"{median:.1f}, {longest:.1f}",
    }


def _enter_mount_namespace():
    rights = [] if IS_ROOT else ["--user", "--map-current-user", "--keep-caps"]
    command = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--in-namespace"]
    os.execvp("unshare", ["unshare", *rights, "--mount", "--propagation", "private", *command])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=len(KINDS))
    parser.add_argument("--wave", type=int, default=12, help="faults between two checks that work resumes")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.in_namespace:
        _enter_mount_namespace()
    logging.disable(logging.WARNING)  # Of outages and stale answers, which are the rule here.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    run(waves(options.faults, options.wave, random.Random(options.seed)))


if __name__ == "__main__":
    main()
