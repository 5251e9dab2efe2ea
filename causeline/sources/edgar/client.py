"""Requests to EDGAR, within the SEC's rules for automated tools."""

import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Self, TypeVar

import httpx
from pyrate_limiter import Limiter, Rate
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from causeline.errors import CauselineError, InputError
from causeline.progress import say
from causeline.publish import published
from causeline.records import ARCHIVE_HOST
from causeline.settings import Settings
from causeline.sources.files import MAX_BYTES

Parsed = TypeVar("Parsed")

# Evenly spaced, so that no second holds more than eight even when one is delayed on its way.
_PACE = Rate(1, 140)
_TRIES = 4
_BANS_IN_A_ROW = 3
_SILENCE_SECONDS = 30
_DOWNLOAD_SECONDS = 900
_PAGE_TOP = 20_000
_BANNED = b"Request Rate Threshold Exceeded"
_UNDECLARED = b"Undeclared Automated Tool"
_MISSING = re.compile(rb"<Code>(AccessDenied|NoSuchKey)</Code>")
_SIGN_OF_LIFE = "/Archives/edgar/daily-index/index.json"


class MissingError(InputError):
    """EDGAR has no such file, or not yet."""


class UnreachableError(CauselineError):
    """No request would do better, so the fault is not that of the file that was asked for."""


class _BanError(Exception):
    pass


class _NoAnswerError(InputError):
    pass


class Edgar:
    """For one thread at a time: a request that is under way when a ban starts would renew it."""

    def __init__(self, settings: Settings, ban_file: Path) -> None:
        self._settings, self._ban_file = settings, ban_file
        self._stopped, self._limiter = threading.Event(), Limiter(_PACE, buffer_ms=1)
        self._http = httpx.Client(
            headers={b"User-Agent": settings.user_agent().encode()},
            timeout=_SILENCE_SECONDS,
            follow_redirects=True,
            event_hooks={"request": [self._await_turn]},  # a redirect counts too
        )

    def get(self, path: str, parse: Callable[[bytes], Parsed], host: str = ARCHIVE_HOST) -> Parsed:
        """`parse` raises InputError for a body that is cut or wrong, which is then asked again."""
        retrying = Retrying(
            retry=retry_if_exception_type(_NoAnswerError),
            stop=stop_after_attempt(_TRIES),
            wait=wait_exponential(self._settings.edgar_backoff_seconds),
            sleep=self._sleep,
            reraise=True,
        )
        try:
            parsed: Parsed = retrying(self._past_bans, path, parse, host)
        except _NoAnswerError as error:
            try:
                self._past_bans(_SIGN_OF_LIFE, bytes, ARCHIVE_HOST)
            except MissingError:
                pass  # a mirror need not have it
            except _NoAnswerError:
                raise self._given_up(
                    f"EDGAR does not answer. {error} What is owed stays owed, so run again later."
                ) from error
            raise InputError(f"{_TRIES} requests for {path} failed. {error} Try later.") from error
        return parsed

    def stop(self) -> None:
        """End whatever wait or download another thread is in."""
        self._stopped.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()
        self._limiter.close()

    def _past_bans(self, path: str, parse: Callable[[bytes], Parsed], host: str) -> Parsed:
        for _ in range(_BANS_IN_A_ROW):
            try:
                return self._once(path, parse, host)
            except _BanError:
                # On disk, or a restart would renew the ban.
                with published(self._ban_file) as draft:
                    draft.write_text(str(time.time()))
        raise self._given_up(
            "EDGAR keeps refusing for too many requests. The SEC counts all the programs on your "
            "network together, so slow the others down and run again."
        )

    def _once(self, path: str, parse: Callable[[bytes], Parsed], host: str) -> Parsed:
        status, body = self._download(f"{self._settings.edgar_url or host}".rstrip("/") + path)
        problem = f"It answered with status {status}."
        if status == httpx.codes.OK:
            try:
                return parse(body)
            except InputError as error:
                problem = str(error)
        page = body[:_PAGE_TOP]
        if status == httpx.codes.TOO_MANY_REQUESTS or _BANNED in page:
            raise _BanError
        if _UNDECLARED in page:
            raise self._given_up(
                "EDGAR does not accept the user agent. Set CAUSELINE_EDGAR_CONTACT to your "
                "company's name and an e-mail address that reaches you."
            )
        if status == httpx.codes.NOT_FOUND or _MISSING.search(page):
            raise MissingError(f"EDGAR has no {path}.")
        raise _NoAnswerError(problem)

    def _download(self, url: str) -> tuple[int, bytes]:
        body = bytearray()
        try:
            with self._http.stream("GET", url) as response:
                deadline = time.monotonic() + _DOWNLOAD_SECONDS
                for chunk in response.iter_bytes():
                    body += chunk
                    self._sleep(0)
                    if time.monotonic() > deadline:
                        raise _NoAnswerError("The download was too slow.")
                    if len(body) > MAX_BYTES:
                        raise InputError("It holds more than 1 GiB. Run its main document alone.")
        except httpx.HTTPError as error:
            raise _NoAnswerError(f"The request failed ({error!r}).") from error
        return response.status_code, bytes(body)

    def _given_up(self, message: str) -> UnreachableError:
        self.stop()  # or the downloads that are queued would each try as well
        return UnreachableError(message)

    def _await_turn(self, _: httpx.Request) -> None:
        self._sleep(0)
        if self._ban_file.exists():
            passed = max(0, time.time() - float(self._ban_file.read_text()))
            if (left := self._settings.edgar_ban_seconds - passed) > 0:
                say(f"EDGAR has banned this address for a while. Waiting {left:.0f} seconds.")
                self._sleep(left)
            self._ban_file.unlink()
        self._limiter.try_acquire()

    def _sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise CancelledError
