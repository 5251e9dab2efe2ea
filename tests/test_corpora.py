import io
import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZipFile

import pytest

from causeline.errors import CauselineError, InputError, UsageError
from causeline.records import EventPair
from causeline.sources.corpora.events import read_event_corpus
from causeline.sources.corpora.pinned import ESC, SOURCES
from tests.event_corpora import write_corpora, write_esc_document


@pytest.mark.parametrize(
    ("name", "counts"),
    [("esc", [258, 4695, 7805, 1746]), ("causal-timebank", [183, 6811, 9721, 298])],
)
def test_the_real_corpora_give_their_known_counts(causeline, data, name, counts):
    result = causeline("corpus", "stats", name, "--json", CAUSELINE_CORPORA=str(data / "corpora"))
    stats = json.loads(result.stdout)
    assert [stats[key] for key in ("documents", "events", "pairs", "causal_pairs")] == counts


def test_the_pinned_checksums_are_those_of_the_real_files(data):
    for name, source in SOURCES.items():
        assert source.checksum_of(data / "corpora" / name) == source.checksum


def test_esc_mentions_links_and_directions(tmp_path):
    mentions = [
        ("ACTION_OCCURRENCE", [2, 4]),
        ("NEG_ACTION_STATE", [6]),
        ("ACTION_OCCURRENCE", [8]),
        ("ACTION_OCCURRENCE", [10]),
        ("ACTION_REPORTING", [12]),
        ("NEG_ACTION_CAUSATIVE", [7]),
        ("HUMAN_PART_PER", [1]),
        ("ACTION_OCCURRENCE", []),
        ("ACTION_OCCURRENCE", [14]),
    ]
    links = ["2_4\t6\tFALLING_ACTION", "8\t6\tFALLING_ACTION", "8\t10\tnull", "8\t14\tPRECONDITION"]
    texts = ["She checked herself in , unwell after crashing and bleeding , said", "It rained"]
    write_esc_document(tmp_path, "1_1ecbplus", texts, mentions, links)
    sentence, other = read_event_corpus("esc", tmp_path / "esc")
    assert [[sentence.text[slice(*word)] for word in each.words] for each in sentence.events] == [
        ["checked", "in"],
        ["unwell"],
        ["crashing"],
        ["bleeding"],
    ]
    assert [pair for pair in sentence.pairs if pair.causal] == [
        EventPair(0, 1, True, False),
        EventPair(1, 2, True, True),
        EventPair(2, 3, True, None),
    ]
    assert (len(sentence.pairs), other.pairs, other.topic) == (6, (), "1")


def test_causal_timebank_counts_tokens_through_the_document(tmp_path):
    _, second = read_event_corpus("causal-timebank", write_corpora(tmp_path) / "causal-timebank")
    assert [second.text[slice(*event.span)] for event in second.events] == ["flood", "strike"]
    assert second.pairs == (EventPair(0, 1, True, False),)


def test_a_copy_with_windows_line_ends_and_finder_files_is_the_same_corpus(tmp_path):
    clean = write_corpora(tmp_path) / "esc"
    untidy = shutil.copytree(clean, tmp_path / "untidy")
    for file in ESC.files(untidy):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        file.with_name(f"._{file.name}").write_bytes(b"\0")
    assert ESC.checksum_of(untidy) == ESC.checksum_of(clean)
    assert read_event_corpus("esc", untidy) == read_event_corpus("esc", clean)


def test_a_damaged_file_is_named(tmp_path):
    folder = write_corpora(tmp_path) / "esc"
    (folder / "annotated_data/v0.9/7/7_2ecbplus.xml.xml").write_text("<Document><token")
    with pytest.raises(InputError, match="7_2ecbplus"):
        read_event_corpus("esc", folder)


def test_a_wrong_folder_is_refused_and_nothing_is_downloaded(tmp_path):
    source = replace(ESC, host="http://127.0.0.1:1")
    with pytest.raises(UsageError, match="CAUSELINE_CORPORA"):
        source.obtain(tmp_path / "typo", tmp_path)
    (tmp_path / "esc").mkdir()
    with pytest.raises(UsageError, match="holds no annotated_data"):
        source.obtain(tmp_path, tmp_path / "downloads")


def test_corpus_list_and_fetch_use_the_user_s_folder(causeline, tmp_path):
    assert causeline("corpus", "list").stdout.count("not fetched") == len(SOURCES) + 1
    causeline.environment["CAUSELINE_CORPORA"] = str(write_corpora(tmp_path))
    assert causeline("corpus", "fetch", "esc").stdout.strip() == str(tmp_path / "esc")
    assert causeline("corpus", "list").stdout.count("not fetched") == 1
    assert "esc, causal-timebank" in causeline("corpus", "stats", "ESC", status=2).stderr


@pytest.fixture
def hosted(tmp_path):
    """The tiny corpus as a source on loopback, and the archive that it serves."""
    folder = write_corpora(tmp_path / "source") / "esc"
    content = io.BytesIO()
    with ZipFile(content, "w") as packed:
        for file in ESC.files(folder):
            packed.write(file, f"repository-commit/{file.relative_to(folder)}")
        packed.writestr("repository-commit/README.md", "not needed")
        packed.writestr("repository-commit/../../../annotated_data/v0.9/1/.hidden.xml", "")
    archive = tmp_path / "site" / ESC.repository / "archive" / f"{ESC.commit}.zip"
    archive.parent.mkdir(parents=True)
    archive.write_bytes(content.getvalue())
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        host = f"http://127.0.0.1:{server.server_port}"
        yield replace(ESC, host=host, checksum=ESC.checksum_of(folder)), archive
        server.shutdown()


def test_a_download_keeps_what_we_read_and_happens_once(hosted, tmp_path):
    source, archive = hosted
    folder = source.obtain(None, tmp_path / "home/downloads")
    assert read_event_corpus("esc", folder) == read_event_corpus("esc", tmp_path / "source/esc")
    assert not (folder / "README.md").exists()
    assert all(folder in stray.parents for stray in tmp_path.rglob(".hidden.xml"))
    archive.unlink()
    assert source.obtain(None, tmp_path / "home/downloads") == folder


@pytest.mark.parametrize("problem", ["checksum", "404", "not a zip"])
def test_a_bad_download_leaves_nothing(hosted, tmp_path, problem):
    source, archive = hosted
    if problem == "checksum":
        source = replace(source, checksum="0" * 64)
    elif problem == "404":
        archive.unlink()
    else:
        archive.write_bytes(archive.read_bytes()[:500])
    with pytest.raises(CauselineError, match=f"{problem}.*CAUSELINE_CORPORA"):
        source.obtain(None, tmp_path / "downloads")
    assert not list((tmp_path / "downloads").iterdir())
