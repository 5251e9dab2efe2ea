"""EDGAR on loopback. It serves fictional filings or recorded responses, and can misbehave."""

import gzip
import json
import threading
import time
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.builders import annual_report, submission

CONTACT = "Vellacourt Research research@example.com"
_PAGE = "<html><head><title>SEC.gov | {0}</title></head><body><h1>{0}</h1></body></html>"
BANNED = _PAGE.format("Request Rate Threshold Exceeded").encode()
UNDECLARED = _PAGE.format("Your Request Originates from an Undeclared Automated Tool").encode()
UNAVAILABLE = _PAGE.format("File Unavailable").encode()
DENIED = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"
NO_KEY = b"<Error><Code>NoSuchKey</Code></Error>"
_INDEX_TOP = f"Daily Index\n\nCIK|Company Name|Form Type|Date Filed|File Name\n{'-' * 80}\n"


class Request(NamedTuple):
    time: float
    path: str
    agent: str


class Entry(NamedTuple):
    accession: str
    form: str
    content: bytes
    ciks: tuple[int, ...] = (9999999902, 9999999903)

    @property
    def path(self):
        return f"/Archives/edgar/data/{self.ciks[0]}/{self.accession}.txt"


def entry(number, form="10-K", *sentences, **changes):
    """A fictional filing whose text is its own."""
    accession = f"9999999902-25-{number:06d}"
    sentences = sentences or [f"Sales of line {number} rose due to higher prices."]
    text = submission((form, annual_report(*sentences, form=form)), accession=accession)
    return Entry(accession, form, text.encode())._replace(**changes)


def folder_of(day):
    return f"/Archives/edgar/daily-index/{day.year}/QTR{(day.month + 2) // 3}"


def index_path(day):
    return f"{folder_of(day)}/master.{day:%Y%m%d}.idx"


class EdgarServer(ThreadingHTTPServer):
    """`faults[path]` lists what the next requests meet: a status with a body, "cut" or "ban"."""

    def __init__(self, ban_seconds=1.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests, self.posts = {}, defaultdict(list), [], []
        self.is_down = False
        self.ban_seconds, self.banned_until, self.renewals = ban_seconds, 0.0, 0
        self.on_request = lambda path: None
        self._listed = defaultdict(list)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def environment(self):
        return {
            "CAUSELINE_EDGAR_URL": self.url,
            "CAUSELINE_EDGAR_CONTACT": CONTACT,
            "CAUSELINE_EDGAR_BACKOFF_SECONDS": "0.01",
            "CAUSELINE_EDGAR_BAN_SECONDS": str(self.ban_seconds),
        }

    def publish(self, day, *entries):
        rows = []
        for each in entries:
            for cik in each.ciks:
                file = f"edgar/data/{cik}/{each.accession}.txt"
                rows.append(f"{cik}|FILER {cik}|{each.form}|{day:%Y%m%d}|{file}\n")
                self.files[f"/Archives/{file}"] = each.content
        self.files[index_path(day)] = (_INDEX_TOP + "".join(rows)).encode()
        items = self._listed[folder_of(day)]
        items += [{"name": f"{kind}.{day:%Y%m%d}.idx"} for kind in ("company", "master")]
        listing = json.dumps({"directory": {"item": items}})
        self.files[f"{folder_of(day)}/index.json"] = listing.encode()

    def asked_for(self, path):
        return sum(each.path == path for each in self.requests)

    def answer(self, path, agent):
        """The status, the body, and whether to hang up half way through it."""
        self.requests.append(Request(now := time.monotonic(), path, agent))
        self.on_request(path)
        is_banned = now < self.banned_until
        fault = self.faults[path].pop(0) if self.faults[path] and not is_banned else None
        if is_banned or fault == "ban":
            self.renewals += is_banned
            self.banned_until = now + self.ban_seconds
            return 403, BANNED, False
        if self.is_down:
            return 503, UNAVAILABLE, False
        if isinstance(fault, tuple):
            return *fault, False
        if path in self.files:
            return 200, self.files[path], fault == "cut"
        return (403, DENIED, False) if path.startswith("/Archives") else (404, NO_KEY, False)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body, is_cut = self.server.answer(self.path, self.headers["User-Agent"])
        body = gzip.compress(body, 1)
        with suppress(ConnectionError):  # the client was killed
            self.send_response(status)
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if is_cut else body)

    def do_POST(self):
        """It doubles as a webhook."""
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass
