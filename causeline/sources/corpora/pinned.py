"""Public corpora, each pinned to a commit of its source and to a checksum of the files we read."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

import httpx

from causeline.errors import CauselineError, UsageError
from causeline.progress import say
from causeline.publish import published


def find_corpus(name: str, corpora: Path | None, downloads: Path) -> Path | None:
    """The user's own copy wins over a download."""
    folders = (parent / name for parent in (corpora, downloads) if parent)
    return next(filter(Path.is_dir, folders), None)


@dataclass(frozen=True)
class Source:
    name: str
    repository: str
    commit: str
    patterns: tuple[str, ...]
    # Of the files, because GitHub does not promise that an archive keeps its bytes.
    checksum: str
    licence: str
    credit: str
    host: str = "https://github.com"

    @property
    def url(self) -> str:
        return f"{self.host}/{self.repository}/archive/{self.commit}.zip"

    def files(self, folder: Path) -> list[Path]:
        found = (file for pattern in self.patterns for file in folder.glob(pattern))
        return sorted(file for file in found if not file.name.startswith("."))

    def checksum_of(self, folder: Path) -> str:
        """Line ends play no part: git changes them on Windows."""
        digest = hashlib.sha256()
        for file in self.files(folder):
            content = file.read_bytes()
            text = content if file.suffix == ".zip" else content.replace(b"\r\n", b"\n")
            digest.update(file.name.encode() + hashlib.sha256(text).digest())
        return digest.hexdigest()

    def obtain(self, corpora: Path | None, downloads: Path) -> Path:
        if corpora and not corpora.is_dir():
            raise UsageError(f"CAUSELINE_CORPORA names {corpora}, which is no folder. Correct it.")
        folder = find_corpus(self.name, corpora, downloads) or self._download(downloads / self.name)
        for pattern in self.patterns:
            if not any(folder.glob(pattern)):
                raise UsageError(
                    f"{folder} holds no {pattern}. Unpack {self.url} there, or remove the folder "
                    "to have it downloaded."
                )
        return folder

    def _download(self, target: Path) -> Path:
        say(f"Downloading {self.name} from {self.url}")
        remedy = f"Try again, or unpack it as {self.name}/ in the folder CAUSELINE_CORPORA."
        try:
            with tempfile.TemporaryFile() as archive, published(target) as draft:
                with httpx.stream("GET", self.url, follow_redirects=True, timeout=60) as response:
                    archive.writelines(response.raise_for_status().iter_bytes())
                self._unpack(ZipFile(archive), draft)
                if self.checksum_of(draft) != self.checksum:
                    raise CauselineError(f"{self.url} does not match its checksum. {remedy}")
        except (httpx.HTTPError, BadZipFile) as error:
            reason = str(error).partition("\n")[0]
            raise CauselineError(f"{self.url} could not be fetched: {reason}. {remedy}") from error
        return target

    def _unpack(self, archive: ZipFile, folder: Path) -> None:
        for member in archive.infolist():
            # An archive puts everything in one folder, named after the commit.
            member.filename = member.filename.partition("/")[2]
            if any(map(PurePosixPath(member.filename).match, self.patterns)):
                archive.extract(member, folder)


ESC = Source(
    "esc",
    "tommasoc80/EventStoryLine",
    "46edefee5e82e0917b823abe0a18bf8c7770f15c",
    (
        "annotated_data/v0.9/*/*.xml",
        "evaluation_format/full_corpus/v0.9/event_mentions_extended/*/*.tab",
    ),
    "4fbf30eb96f51e36cc7fb22efa302b4d6ef0a391297df9054808cfbf42c73445",
    "CC BY 3.0",
    "EventStoryLine 0.9, labelled by Caselli and Vossen",
)
CAUSAL_TIMEBANK = Source(
    "causal-timebank",
    "paramitamirza/Causal-TimeBank",
    "43b593a6bb0dde2dc2e4da7a07bb174f2f7c06ad",
    ("Causal-TimeBank-CAT.zip",),
    "f0413735490e780d1d9a68bc4bb5ec5bc2e3c7e4989edc506fa51d634c301da3",
    "none stated",
    "Causal-TimeBank, labelled by Mirza et al.",
)
SEMSIN_AMR = Source(
    "semsin-amr",
    "HerbertHu/SemSIn-ECI",
    "0103da54d134e2554517c3122bc699572a8edae8",
    ("data/Causal-TimeBank/amr_data/sentences.txt", "data/EventStoryLine/amr_data/sentences.txt"),
    "3fee9664c6e7978991422894fa3849243976cf37bc5cba277ddc05ce0b9265d8",
    "MIT",
    "the AMR graphs of both, parsed by Hu et al.",
)
SOURCES = {source.name: source for source in (ESC, CAUSAL_TIMEBANK, SEMSIN_AMR)}
