import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from causeline import open_store
from tests.event_corpora import write_corpora


@contextmanager
def serve(causeline):
    with causeline.start("serve", CAUSELINE_PREFECT_PORT="0", CAUSELINE_MLFLOW_PORT="0") as process:
        try:
            lines = [process.stdout.readline() for _ in range(2)]
            assert all(line.startswith("export ") for line in lines), process.stderr.read()
            yield process, dict(line.split()[1].split("=") for line in lines)
        finally:
            process.terminate()


def deployment(causeline, addresses, *arguments):
    own_profile = {"PREFECT_HOME": str(causeline.folder / "client"), "COLUMNS": "400"}
    return subprocess.Popen(
        [Path(sys.executable).with_name("prefect"), "deployment", "run", *arguments],
        env=causeline.environment | addresses | own_profile | {"DO_NOT_TRACK": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_run_then_serve_with_its_deployments_then_run_again(causeline):
    def watched(*arguments, status=0):
        with deployment(
            causeline, addresses, *arguments, "--watch", "--watch-interval", "1"
        ) as run:
            output = run.communicate(timeout=300)[0]
        assert run.returncode == status, output
        return output

    causeline.environment["CAUSELINE_CORPORA"] = str(write_corpora(causeline.folder / "corpora"))
    empty = causeline.folder / "empty.htm"
    empty.touch()
    causeline("run")
    with serve(causeline) as (process, addresses):
        api = addresses["PREFECT_API_URL"]
        names = [each["name"] for each in httpx.post(f"{api}/flows/filter").json()]
        assert sorted(names) == [
            "benchmark",
            "ingest",
            "nightly",
            "prepare-corpus",
            "reevaluate",
            "train",
        ]
        assert "already running" in causeline("serve", status=2).stderr

        watched("benchmark/manual", "-p", "recipe=semsin-debug")
        watched("prepare-corpus/manual", "-p", "corpus=esc", "-p", "split=by-topic")
        watched("ingest/manual", "-p", f'paths=["{empty}"]', status=1)
        assert "semsin-esc" in watched("benchmark/manual", "-p", "recipe=unknown", status=1)
        assert set(open_store(causeline.home).table("splits")["split"]) == {
            "cross-topic",
            "by-topic",
        }

        embedded_log = causeline.home / "logs/prefect-api.log"
        embedded_log.unlink()
        causeline("run")
        assert not embedded_log.exists()

        parent = causeline.runs("benchmark")[0].info.run_id
        page = httpx.get(
            f"{addresses['MLFLOW_TRACKING_URI']}/get-artifact",
            params={"run_id": parent, "path": "leaderboard.html"},
        )
        assert "semsin-debug" in page.text
        elsewhere = httpx.get(f"{api}/health", headers={"Origin": "http://example.com"})
        assert "access-control-allow-origin" not in elsewhere.headers

        children = psutil.Process(process.pid).children(recursive=True)
        listening = [
            each.laddr.ip
            for child in children
            for each in child.net_connections()
            if each.status == psutil.CONN_LISTEN
        ]
        assert set(listening) == {"127.0.0.1"}
        process.terminate()
        assert process.wait(timeout=60) == 0
        assert not any(child.is_running() for child in children)

    causeline("run")
    # This experiment was made through the server, and now gets artifacts with none.
    causeline("corpus", "prepare", "esc", "--split", "cross-topic")
    statuses = [run.info.status for run in causeline.runs("ingest")]
    assert statuses == ["FINISHED"] * 4
    for run in causeline.runs("prepare-corpus"):
        assert len(causeline.mlflow().list_artifacts(run.info.run_id)) == 2


def test_a_port_in_use_is_named_with_its_setting(causeline):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        error = causeline("serve", status=2, CAUSELINE_PREFECT_PORT=port).stderr
    assert f"Port {port}" in error and "CAUSELINE_PREFECT_PORT" in error
