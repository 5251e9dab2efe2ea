"""An ordinary night's time and memory, on an empty store and on one of 100,000 filings.

python -m benchmarks.night FOLDER_OF_REAL_FILINGS [STORED_FILINGS]

The night is 85 reports and 245 8-Ks, of which 60 are releases. They are the folder's filings over
and over, with their own number put into nearly every sentence, so that no cache does the work.
The other 8-Ks are the releases under another item.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

import psutil
import pyarrow.parquet

from causeline.sources.files import decode, read_bytes
from causeline.sources.filing import read_filing
from causeline.sources.submission import is_submission
from causeline.storage.days import Days
from causeline.storage.health import HealthHistory
from causeline.storage.ledger import Ledger
from causeline.storage.store import READER, Store
from tests.builders import submission
from tests.edgar_server import EdgarServer, Entry, entry

_NIGHT = {"report": 85, "release": 60, "other": 185}
_TRAILING_NIGHTS = 20
_FILINGS_A_DAY = sum(_NIGHT.values())


def ordinary_night(folder: Path) -> list[Entry]:
    kinds: dict[str, list[tuple[str, str]]] = {kind: [] for kind in _NIGHT}
    for path in sorted(folder.glob("*.gz")):
        filing, text = read_filing(path), decode(read_bytes(path))
        form = filing.cover.form or "10-K"
        if form == "8-K":
            kinds["release"].append((form, text))
            kinds["other"].append((form, re.sub(r"(?i)Results\s+of|2\.02", "Other", text)))
        elif len(filing.sentences) > 100 and form in ("10-K", "10-Q", "20-F"):
            kinds["report"].append((form, text))
    chosen = [each for kind, count in _NIGHT.items() for each in islice(cycle(kinds[kind]), count)]
    return [_made_unique(number, *each) for number, each in enumerate(chosen, start=1)]


def _made_unique(number: int, form: str, text: str) -> Entry:
    head, mark, body = text.rpartition("</SEC-HEADER>")
    # Headings stay as they are, for the section finder's sake: they have no lower-case neighbours.
    body = re.sub(r"(?<=[a-z]{2} )(the|of|and|to|in|our|we|a)(?= [a-z$\d])", rf"\1 {number}", body)
    text = head + mark + body
    content = text if is_submission(text) else submission((form, text))
    return entry(number, form, content=content.encode())


def fill(store: Store, count: int, last_day: date) -> None:
    """Each has a row of its own. Its sentences and structures are links to one filing's files."""
    model = next(row for row in store.filing_rows() if row.narrative)
    originals = [
        table.files()[str(model.narrative)] for table in (store.sentences, store.structures)
    ]
    days, ids = Days(store.home), []
    for number in range(count):
        day = last_day - timedelta(number // _FILINGS_A_DAY)
        accession, text_hash = f"9999999904-24-{number:06d}", f"{number:032x}"
        row = replace(
            model,
            filing_id=accession,
            accession=accession,
            text_hash=text_hash,
            file_hash=text_hash,
        )
        # Not through the store, which would wait for the disk 100,000 times.
        (month := store.filings.folder / READER / f"{day:%Y-%m}").mkdir(exist_ok=True)
        table = pyarrow.Table.from_pylist([vars(row)], store.filings.schema)
        pyarrow.parquet.write_table(table, month / f"{accession}.parquet")
        for original in originals:
            (month := original.parent.with_name(f"{day:%Y-%m}")).mkdir(exist_ok=True)
            (month / f"{text_hash}.parquet").symlink_to(original)
        if number % _FILINGS_A_DAY == 0:
            days.settle(day, "all", _FILINGS_A_DAY)
        ids.append(accession)
    store.home.first_day.write_text(str(days.having("done")[0]))
    history = HealthHistory(store.home)
    signs = history.baseline(history.trailing(), "").to_dict("records")
    for _ in range(_TRAILING_NIGHTS):
        history.write(signs * _FILINGS_A_DAY, "", flagged=False)
    store.home.ledger.unlink()
    started = time.process_time()
    with Ledger.open(store) as ledger:
        ledger.mark_checked(ids)
    print(f"rebuilding the ledger: {time.process_time() - started:.0f} CPU s", flush=True)


def night(home: Path, edgar: EdgarServer) -> tuple[float, float]:
    """Seconds, and the peak gigabytes of the command with its servers."""
    environment = os.environ | edgar.environment | {"CAUSELINE_HOME": str(home)}
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "causeline", "nightly"]
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.1)
    if process.returncode:
        sys.exit("The night failed.")
    return time.perf_counter() - started, peak / 1e9


def main(folder: str, stored: str = "100000") -> None:
    tonight = date.today() - timedelta(1)
    with tempfile.TemporaryDirectory() as scratch, EdgarServer() as edgar:
        empty, full = Path(scratch, "empty"), Path(scratch, "full")
        edgar.publish(tonight - timedelta(1), entry(999_999))
        night(empty, edgar)  # sets the servers up
        shutil.copytree(empty, full)
        fill(Store(full), int(stored), tonight - timedelta(2))
        edgar.publish(tonight, *ordinary_night(Path(folder)))
        (small, small_peak), (large, large_peak) = (night(home, edgar) for home in (empty, full))
        sentences = Store(empty).table("sentences")["text"]
        print(Store(empty).table("filings")["status"].value_counts().to_dict())
    print(f"{len(sentences):,} sentences, of which {sentences.nunique():,} differ")
    print(f"empty store: {small:.0f} s, {small_peak:.2f} GB")
    print(f"{int(stored):,} stored: {large:.0f} s, {large_peak:.2f} GB, ratio {large / small:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
