"""Each filing's narrative documents, compressed, so that it can be read again with no network."""

import gzip
from pathlib import Path

from causeline.publish import published
from causeline.sources.files import SUFFIXES, suffix_of
from causeline.storage.home import Home
from causeline.storage.rows import Origin


def document_of(home: Home, origin: Origin) -> Path:
    if listed := origin.listed:
        year = listed.accession.split("-")[1]
        return home.documents / "edgar" / year / f"{listed.accession}.txt.gz"
    suffix = suffix_of(Path(origin.place))  # it tells JSON Lines from text
    name = f"{origin.file_hash}{suffix if suffix in SUFFIXES else ''}.gz"
    return home.documents / "files" / name[:2] / name


def keep(document: Path, content: bytes) -> None:
    """With no time stamp, so that the same content has the same hash."""
    with published(document) as draft:
        draft.write_bytes(gzip.compress(content, compresslevel=4, mtime=0))
