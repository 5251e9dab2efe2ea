"""Whatever befalls the nights, they end with the same tables. `make soak` runs them in full."""

import random
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import httpx
import psutil
import pytest

from causeline import open_store
from tests.conftest import Causeline
from tests.edgar_server import EdgarServer, entry, index_path

_TODAY = date.today()
QUARTER_END = date(_TODAY.year, _TODAY.month - (_TODAY.month - 1) % 3, 1) - timedelta(1)
QUARTER_END = (QUARTER_END - timedelta(70)).replace(day=1) - timedelta(1)  # one more, to be past
DAY = QUARTER_END - timedelta(20)
# Long enough for a kill to land in the middle of one.
FILINGS = [
    entry(number, "10-K", *(f"Sales of line {number}.{line} rose on price." for line in range(40)))
    for number in range(24)
]


def tables(home):
    """With nothing half written beside them."""
    assert not [*home.glob("tables/**/.draft*"), *home.glob("documents/**/.draft*")]
    store = open_store(home)
    found = {name: list(store.parts(name)) for name in ("filings", "structures", "days", "health")}
    rows = {
        name: [row for part in parts for row in part.to_pylist()] for name, parts in found.items()
    }
    rows["health"] = [row | {"night": None} for row in rows["health"]]
    rows["documents"] = [(file.name, file.read_bytes()) for file in home.glob("documents/*/*/*")]
    return {name: sorted(map(str, each)) for name, each in rows.items()}


@pytest.fixture(scope="module")
def undisturbed(in_process, tmp_path_factory):
    with EdgarServer() as edgar:
        edgar.publish(DAY, *FILINGS)
        causeline = in_process(tmp_path_factory.mktemp("undisturbed"), **edgar.environment)
        causeline("nightly")
    expected = tables(causeline.home)
    assert (len(expected["filings"]), len(expected["structures"])) == (24, 24 * 41)
    return expected


@pytest.fixture
def causeline(tmp_path, edgar, blank_home):
    edgar.publish(DAY, *FILINGS)
    return Causeline(tmp_path, **edgar.environment).set_up_like(blank_home)


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def downloads(edgar):
    return [each.path for each in edgar.requests if "/data/" in each.path]


def test_nights_with_an_outage_a_ban_a_quarter_s_end_and_an_amendment(
    in_process, edgar, tmp_path, soak
):
    count = 30 if soak else 9
    days = [QUARTER_END + timedelta(number - count // 2) for number in range(count)]
    open_days = [day for day in days if day.weekday() < 5]
    outage, ban, cut, amended = open_days[1:3], *open_days[-3:]
    downtime = days[18:25]
    causeline = in_process(tmp_path / "disturbed", **edgar.environment)
    for number, day in enumerate(days):
        if day in open_days:
            filings = [entry(10 * number + 1), entry(10 * number + 2, "10-Q")]
            if day == amended:  # with the words of the first filing of all
                first = (
                    f"Sales of line {10 * days.index(open_days[0]) + 1} rose due to higher prices."
                )
                filings.append(entry(9999, "10-K/A", first))
            edgar.publish(day, *filings)
            edgar.faults[filings[1].path] = ["ban"] * (day == ban) + ["cut"] * 4 * (day == cut)
            edgar.faults[index_path(day)] = ["cut"] * (day == cut)
        edgar.is_down = day in outage
        if day >= open_days[0] and day not in downtime:
            causeline("nightly", status=int(day in (*outage, cut)))
    assert edgar.renewals == 0 and edgar.banned_until

    calm = in_process(tmp_path / "calm", **edgar.environment)
    calm("nightly", "--since", days[0])
    assert tables(causeline.home) == tables(calm.home)
    assert len(tables(calm.home)["filings"]) == 2 * len(open_days) + 1


def test_kills_at_random_moments(causeline, edgar, undisturbed, soak):
    chance, kills = random.Random(0), 0
    while kills < (20 if soak else 3):
        asked = len(edgar.requests)
        with causeline.start("nightly") as night:
            if kills % 5 != 4:  # which lands in the start-up
                wait_until(lambda asked=asked: len(edgar.requests) > asked)
            with suppress(subprocess.TimeoutExpired):
                night.wait(chance.uniform(0, 4))
            night.kill()
        kills += night.returncode < 0
        if night.returncode >= 0:  # it got through, so the work begins anew
            assert night.returncode == 0 and tables(causeline.home) == undisturbed
            for part in ("tables", "documents", "edgar"):
                shutil.rmtree(causeline.home / part)
            (causeline.home / "ledger.sqlite").unlink()
    causeline("nightly")
    assert tables(causeline.home) == undisturbed
    assert "RUNNING" not in {run.info.status for run in causeline.runs("nightly")}


def test_two_runs_at_once_ask_for_each_filing_once(causeline, edgar, undisturbed):
    edgar.faults[FILINGS[-1].path] = [(404, b"")]
    with causeline.start("nightly") as one:
        wait_until(lambda: downloads(edgar))
        one.send_signal(signal.SIGSTOP)  # or it might be over before the other has started up
        with causeline.start("nightly") as other:
            is_waiting = any("Waiting for another run" in line for line in other.stderr)
            one.send_signal(signal.SIGCONT)
            one.communicate(), other.communicate()
    assert (is_waiting, one.returncode, other.returncode) == (True, 1, 0)
    assert len(downloads(edgar)) == len(FILINGS)
    causeline("nightly")
    assert tables(causeline.home) == undisturbed


@contextmanager
def small_disk(causeline):
    """A real file system over the home folder, which only `causeline` sees. Yields a way in."""
    script = 'mount -t tmpfs -o size=64m small "$0" && echo mounted && cat'
    seed = causeline.home.rename(causeline.folder / "seed")
    causeline.home.mkdir()
    if not shutil.which("unshare"):
        pytest.skip("a small disk needs Linux's unshare")
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, causeline.home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system lets no user mount a small disk")
        causeline.wrapper = [
            "nsenter",
            f"--target={holder.pid}",
            "-U",
            "-m",
            "--preserve-credentials",
        ]
        inside = Path(f"/proc/{holder.pid}/root", causeline.home.relative_to("/"))
        yield shutil.copytree(seed, inside, dirs_exist_ok=True)


def test_a_full_disk(causeline, edgar, undisturbed, soak):
    def fill(path):
        if path == trigger:
            with suppress(OSError):
                (home / "filler").write_bytes(bytes(2**26))

    edgar.on_request = fill
    with small_disk(causeline) as home:
        moments = [index_path(DAY), *(FILINGS[number].path for number in (6, 14, 23))]
        for trigger in moments if soak else moments[2:3]:
            assert "is full. Make room" in causeline("nightly", status=1).stderr, trigger
            assert "is full. Make room" in causeline("nightly", status=1).stderr
            (home / "filler").unlink()
        trigger = None
        causeline("nightly")
        assert tables(home) == undisturbed


@contextmanager
def started_by(unit):
    """As systemd would start it: with the unit's command, folder and environment alone."""
    lines = [line.replace("%%", "%").partition("=")[::2] for line in unit.splitlines()]
    variables = (shlex.split(value)[0] for name, value in lines if name == "Environment")
    with subprocess.Popen(
        shlex.split(dict(lines)["ExecStart"]),
        cwd=dict(lines)["WorkingDirectory"],
        env=dict(each.split("=", 1) for each in variables),
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process, process.stdout.readline().partition("=")[2].strip()
        finally:
            process.terminate()


def test_the_schedule_fires_and_goes_on_after_the_whole_stack_is_killed(
    causeline, edgar, undisturbed
):
    settings = {
        "CAUSELINE_PREFECT_PORT": "0",
        "CAUSELINE_MLFLOW_PORT": "0",
        "CAUSELINE_SCHEDULE": "* * * * * */20",
        "CAUSELINE_EDGAR_CONTACT": '100% "Müller" research@example.com',
    }
    unit = causeline("service", **settings).stdout
    if shutil.which("systemd-analyze"):
        (file := causeline.folder / "causeline.service").write_text(unit)
        verdict = subprocess.run(
            ["systemd-analyze", "verify", file], capture_output=True, text=True
        )
        assert verdict.returncode == 0 and file.name not in verdict.stderr

    with started_by(unit) as (process, api):
        (night,) = httpx.post(
            f"{api}/deployments/filter", json={"deployments": {"name": {"any_": ["nightly"]}}}
        ).json()
        assert night["schedules"][0]["schedule"]["timezone"] == "America/New_York"
        wait_until(lambda: len(downloads(edgar)) > 5)
        for each in (*psutil.Process(process.pid).children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                each.kill()
    assert len(open_store(causeline.home).table("filings")) < len(FILINGS)

    def states():
        runs = httpx.post(f"{api}/flow_runs/filter", timeout=60).json()
        return {run["state_type"] for run in runs}

    with started_by(unit) as (process, api):
        wait_until(lambda: time.sleep(1) or {"CRASHED", "COMPLETED"} <= states())
    assert tables(causeline.home) == undisturbed
    assert "100% " in edgar.requests[0].agent
