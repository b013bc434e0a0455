import os
import signal
import socket
import stat
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import psutil
import pytest

import termloom
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LaunchError, LocalServer, local_url

TERMLOOM = [sys.executable, "-m", "termloom"]


@pytest.fixture
def environment(tmp_path):
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("TERMLOOM_URL", "TERMLOOM_API_KEY")
    }
    return {**inherited, "TERMLOOM_DATA": str(tmp_path / "data folder #1")}


@contextmanager
def serving(environment):
    # A shell has its background jobs, which the tests may be, ignore SIGINT.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*TERMLOOM, "serve", "--port", "0"],
        env=environment,
        stdout=subprocess.PIPE,
        preexec_fn=heed_interrupts,
    ) as process:
        try:
            yield psutil.Process(process.pid), process.stdout.readline().decode().split()[4]
        finally:
            process.terminate()


def survivors(processes):
    _, alive = psutil.wait_procs(processes, timeout=25)
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


OTHER_ENDINGS = [
    pytest.param(one, marks=pytest.mark.slow) for one in (signal.SIGTERM, signal.SIGKILL, "supervisor")
]


@pytest.mark.parametrize("ending", [signal.SIGINT, *OTHER_ENDINGS])
def test_no_process_is_left_behind(environment, ending):
    with serving(environment) as (front, _):
        family = front.children(recursive=True)
        assert len(family) >= 6
        if ending == "supervisor":
            front.children()[0].kill()
        else:
            front.send_signal(ending)
        assert survivors(family) == []


@pytest.mark.slow
def test_a_signal_stops_the_server_even_if_its_handler_has_no_effect(tmp_path, request):
    earlier = signal.signal(signal.SIGUSR1, lambda *_: None)
    request.addfinalizer(partial(signal.signal, signal.SIGUSR1, earlier))
    with LocalServer(DataFolder.at(tmp_path), "127.0.0.1", 0, print) as server, server.stopped_by_signals():
        signal.raise_signal(signal.SIGUSR1)
        with pytest.raises(LaunchError, match="stopped"):
            server.wait()


def test_a_server_is_private_alone_in_its_folder_and_restarts_its_parts(environment, reports_file):
    with serving(environment) as (front, url):
        key_file = DataFolder.at(environment["TERMLOOM_DATA"]).path / "api-key"
        assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
        listening = {
            connection.laddr.ip
            for process in front.children(recursive=True)
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        assert listening == {"127.0.0.1"}

        second = subprocess.run(
            [*TERMLOOM, "serve", "--port", "0"], env=environment, capture_output=True, text=True
        )
        assert (second.returncode, "Another server" in second.stderr) == (1, True)

        for part in front.children()[0].children():
            part.kill()
        with termloom.Client(url, key_file.read_text()) as client:
            assert client.corpora.create("after", [reports_file]).fields["documents"] == 120


def test_a_busy_port_is_named(environment):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*TERMLOOM, "serve", "--port", str(taken.getsockname()[1])]
        failed = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (failed.returncode, "--port" in failed.stderr) == (1, True)


def test_a_command_starts_its_own_server_and_reuses_its_work(environment, reports_file):
    command = [*TERMLOOM, "expand", str(reports_file), "--seed", "cocaine", "--seed", "heroin"]
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, text=True) for _ in range(2)
    )
    assert "fentanyl" in first.stdout, first.stderr
    assert second.stdout == first.stdout
    assert ("Model 1" in first.stderr, "Model" in second.stderr) == (True, False)
    assert not DataFolder.at(environment["TERMLOOM_DATA"]).is_served()


@pytest.mark.slow
def test_a_server_started_on_demand_stays_for_the_commands_that_joined(tmp_path):
    folder = DataFolder.at(tmp_path)
    with local_url(folder, print) as url:
        family = psutil.Process().children(recursive=True)
        supervisor = next(process for process in family if str(tmp_path) in process.cmdline())
        joined = folder.join()
    with joined, termloom.Client(url, folder.api_key(), retries=0) as client:
        assert client.health()["status"] == "ready"
    assert survivors([supervisor]) == []
