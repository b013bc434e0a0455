"""Metrics, logs, cleanup and the doctor."""

import json
import os
import socket
import subprocess
import sys

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.waiting import eventually

TEXT = " ".join(
    f"Der Händler verkauft {ware} in Kiste {kiste}." for kiste in range(20) for ware in ("Tee", "Reis")
)


def scrape(site):
    headers = {"Authorization": f"Bearer {site.metrics_key}"}
    text = httpx.get(f"{site.url}/v1/metrics", headers=headers, trust_env=False).raise_for_status().text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {
        (sample.name.removeprefix("termloom_"), *sample.labels.values()): sample.value for sample in samples
    }


def doctor(url, key):
    environment = {**os.environ, "TERMLOOM_URL": url, "TERMLOOM_API_KEY": key}
    finished = subprocess.run(
        [sys.executable, "-m", "termloom", "doctor", "--json"], env=environment, capture_output=True
    )
    failed = {
        found["check"]: found["detail"]
        for found in json.loads(finished.stdout)
        if found["status"] == "failed"
    }
    assert finished.returncode == bool(failed)
    return failed


def test_a_corpus_shows_in_metrics_and_logs_and_its_deletion_frees_its_files(site, tenant):
    def holding_the_text():
        files = [path for folder in ("store", "cache") for path in (site.data / folder).rglob("*.arrow")]
        return [
            path
            for path in files
            if "Händler verkauft".encode() in (path.read_bytes() if path.exists() else b"")
        ]

    tenant.http.post("/corpora/c/documents?filename=a.txt", content=TEXT)
    build = tenant.http.post("/corpora/c/builds", headers={"X-Request-Id": "my-request"}).json()
    tenant.client.jobs.get(build["id"]).wait(300)
    corpus = tenant.client.corpora.get("c")
    assert corpus.expand(["Tee"]) == corpus.expand(["Tee"])

    eventually(lambda: scrape(site).get(("cache_lookups_total", "answers", "hit")), pause=0.5)
    metrics = scrape(site)
    assert metrics["cache_lookups_total", "artifacts", "hit"] and metrics["workers", "batch"] == 1
    assert (
        metrics["job_seconds_count", "build", "succeeded"]
        and metrics["job_seconds_sum", "build", "succeeded"]
    )

    log = site.log.read_text()
    lines = [json.loads(line) for line in log.splitlines() if not line.startswith(("Data:", "Installing"))]
    ours = {
        line.get("route") or line["kind"]: line for line in lines if line.get("request_id") == "my-request"
    }
    assert ours["POST /v1/corpora/<corpus>/builds"]["job_id"] == ours["build"]["job_id"] == build["id"]
    assert "tokenization" in ours
    for secret in (site.key, site.metrics_key, tenant.key["secret"]):
        assert secret not in log
        assert not any(secret.encode() in path.read_bytes() for path in site.data.glob("records.db*"))

    assert holding_the_text()
    corpus.delete()
    eventually(lambda: not holding_the_text(), pause=0.5)


def test_the_metrics_key_opens_nothing_else(site):
    headers = {"Authorization": f"Bearer {site.metrics_key}"}
    assert httpx.get(f"{site.url}/v1/corpora", headers=headers, trust_env=False).status_code == 401


def test_jobs_that_no_worker_takes_show_in_the_queue_and_to_the_doctor(site, tenant, reports_file):
    job = tenant.client.corpora.create("english", [reports_file], language="en", analyzer="plain").build()
    eventually(
        lambda: scrape(site)["queue_age_seconds", "batch"] > 2 and not scrape(site)["jobs_running", "batch"],
        60,
        0.5,
    )
    assert scrape(site)["queue_depth", "batch"] == 1
    assert doctor(site.url, site.key) == {
        "languages": "Jobs wait for a worker for en. See TERMLOOM_LANGUAGES."
    }
    job.cancel()
    assert doctor(site.url, site.key) == doctor(site.url, tenant.key["secret"]) == {}


def test_the_doctor_tells_a_wrong_key_from_a_server_that_is_down(site):
    assert list(doctor(site.url, "wrong")) == ["your key"]
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert list(doctor(f"http://127.0.0.1:{reserved.getsockname()[1]}", site.key)) == ["server"]
