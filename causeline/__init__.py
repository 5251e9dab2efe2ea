"""causeline reads company filings and tells you why the numbers moved.

The two entry points import what they need when called, so that importing the package is cheap.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from causeline.records import CausalSentence
    from causeline.storage.store import Store

__all__ = ["extract", "open_store"]


def extract(texts_or_paths: str | Path | Iterable[str | Path]) -> "list[CausalSentence]":
    """The sentences of texts, files or folders, each with its causal structure.

    A string is one sentence, unless it is the path of a file or folder.
    """
    from causeline import api
    from causeline.settings import load_settings
    from causeline.storage.registry import last_known_champion

    settings = load_settings()
    return api.extract(texts_or_paths, last_known_champion(settings), settings.workers)


def open_store(home: str | Path | None = None) -> "Store":
    """What `causeline run` has stored. `open_store().table("filings")` is a DataFrame."""
    from causeline.settings import load_settings
    from causeline.storage.store import Store

    return Store(Path(home).expanduser() if home else load_settings().home)
