"""Breaks a cluster while users work: `python -m tests.cluster.harness --faults 228 --wave 6 --seed 2`.

Faults come in overlapping waves. The seed settles their kinds, order, starts and lengths.
"""

import argparse
import json
import os
import random
import signal
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import termloom
from tests.cluster import audit
from tests.cluster.compose import IS_ROOT
from tests.cluster.faults import KINDS, Faults, mount_small_disks
from tests.cluster.loopback import Cluster
from tests.cluster.receiver import Receiver
from tests.cluster.users import BATCH_DOCUMENTS, User
from tests.waiting import eventually

_RESUME_SECONDS = 30
_USERS = 2


def waves(count, size, chance):
    """Every kind comes once before any comes again."""
    kinds = [kind for _ in range(count) for kind in chance.sample(KINDS, len(KINDS))][:count]
    plan = [(kind, chance.uniform(0, 5), chance.uniform(1, 8), chance.random()) for kind in kinds]
    return [plan[start : start + size] for start in range(0, count, size)]


def run(plan):
    with Receiver() as receiver:
        cluster = Cluster({"TERMLOOM_WEBHOOK_HOSTS": receiver.host, "OMP_NUM_THREADS": "1"})
        mount_small_disks(cluster)
        with cluster, termloom.Client(cluster.url, cluster.key) as operator:
            backends = cluster.backends()
            audit.install(backends.database)
            users = [_new_user(operator, cluster, f"user-{number}", receiver) for number in range(_USERS)]
            for user in users:  # Once undisturbed, so that there is a model to ask.
                user.work()
                user.rest()
            faults, recoveries = Faults(cluster, backends), []
            for number, wave in enumerate(plan, 1):
                _strike(faults, wave, users)
                recoveries.append(audit.seconds_to_resume(backends, cluster, limit=4 * _RESUME_SECONDS))
                kinds = ", ".join(kind for kind, *_ in wave)
                print(f"Wave {number}: resumed in {recoveries[-1]:.1f} s after {kinds}", file=sys.stderr)
            for user in users:
                user.rest()
                user.check()
            acknowledged = {job.id for user in users for job in user.jobs}
            eventually(
                lambda: {json.loads(body)["data"]["id"] for _, body in receiver.requests} == acknowledged, 90
            )
            retries = audit.check_history(backends.database)
            audit.check_deletion_frees_everything(backends, users)
            assert max(recoveries) <= _RESUME_SECONDS, f"Work took {max(recoveries):.1f} s to resume"
            return _report(plan, users, retries, recoveries)


def _new_user(operator, cluster, name, receiver):
    user = User(name, cluster.url, operator.keys.create(name, "admin", name)["secret"], cluster.folder)
    user.client.webhooks.create(receiver.url)
    return user


def _strike(faults, wave, users):
    def inject(kind, delay, seconds, seed):
        time.sleep(delay)
        getattr(faults, kind)(random.Random(seed), seconds)

    for user in users:
        user.work()
    with ThreadPoolExecutor(len(wave)) as pool:
        for outcome in [pool.submit(inject, *fault) for fault in wave]:
            outcome.result()


def _report(plan, users, retries, recoveries):
    batches = sum(len(seeds) for user in users for seeds in user.batches.values())
    kinds = [kind for wave in plan for kind, *_ in wave]
    median, longest = statistics.median(recoveries), max(recoveries)
    return {
        "Faults": f"{len(kinds)} of {len(set(kinds))} kinds, in {len(plan)} waves",
        "Uploads and builds, all intact": f"{batches} each, {batches * BATCH_DOCUMENTS:,} documents",
        "Judgements, all intact": sum(len(terms) for user in users for terms in user.judged.values()),
        "Jobs, all succeeded and announced by webhook": sum(len(user.jobs) for user in users),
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
    parser.add_argument("--wave", type=int, default=7, help="faults that overlap")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.in_namespace:
        _enter_mount_namespace()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    figures = run(waves(options.faults, options.wave, random.Random(options.seed)))
    print(
        "| Measure | Result |\n| --- | --- |",
        *(f"| {name} | {value} |" for name, value in figures.items()),
        sep="\n",
    )


if __name__ == "__main__":
    main()
