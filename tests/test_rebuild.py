"""Our corpus from its published labels, with its sources on loopback."""

import json

from causeline.sources.corpora.rebuild import from_github, rebuild, source_files
from causeline.sources.files import read_bytes
from causeline.sources.jsonl import read_labelled


def test_nearly_all_sentences_come_back_with_their_labels(data, edgar, tmp_path, capsys):
    texts = data / "corpora/fincausal/FNP_2022_FinCausal/annotation/brat_files"
    for source in source_files():
        text = texts / source.group / source.path.rpartition("/")[2]
        original = text if source.kind == "text" else data / f"filings/{source.file}.gz"
        edgar.files[source.path] = read_bytes(original)
    changed = next(each for each in source_files() if each.file.startswith("nvda"))
    edgar.faults[changed.path] = [(200, b"another file")]

    def download(source):
        return from_github(source, edgar.url)

    first = rebuild(tmp_path, download)
    assert f"{changed.file}: It does not match" in capsys.readouterr().err
    found, labelled = rebuild(tmp_path, download)
    assert first.found < found and found > 0.98 * labelled
    assert len(edgar.requests) == len(source_files()) + 1

    def labels(file):
        return {each.sentence.id: (each.sentence, each.structure) for each in read_labelled(file)}

    for name in ("train.jsonl", "dev.jsonl"):
        rebuilt, original = (
            labels(tmp_path / name),
            labels(data / "corpora/filing-causality" / name),
        )
        assert rebuilt == {key: original[key] for key in rebuilt}


def test_fetch_uses_the_user_s_own_copy(causeline):
    (own := causeline.folder / "filing-causality").mkdir()
    (own / "train.jsonl").write_text(json.dumps({"id": 1, "text": "We sell tents."}))
    found = causeline("corpus", "fetch", "filing-causality", CAUSELINE_CORPORA=".").stdout
    assert found.strip() == str(own) and not causeline.home.exists()
