"""How many sections the reader gets right, and at what cost: sections.py FILINGS_FOLDER

The folder holds filings and an `expected.json`. A section is right when its status is equal, both
anchors lie inside its sentences (ignoring spacing and punctuation), and its length is within 20%.
"""

import json
import re
import sys
import time
from pathlib import Path
from typing import Any

from causeline.records import Filing, Section
from causeline.sources.files import find_inputs, read_bytes
from causeline.sources.filing import read_filing

ANCHORS = ("first_long_paragraph_starts", "last_long_paragraph_ends")


def faults(filing: Filing, section: Section, expected: dict[str, Any]) -> list[str]:
    if filing.sections.get(section) != expected["status"]:
        return [f"{filing.sections.get(section)}, not {expected['status']}"]
    text = " ".join(each.text for each in filing.sentences if each.section == section)
    found = [f"lacks {key}" for key in ANCHORS if _bare(expected.get(key, "")) not in _bare(text)]
    words = len(text.split())
    if abs(words - (about := expected.get("about_words", words))) > 0.2 * about:
        found.append(f"{words} words, not about {about}")
    return found


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def main(folder: Path) -> None:
    paths = find_inputs([folder]).files
    megabytes = sum(len(read_bytes(path)) for path in paths) / 1e6
    started = time.process_time()
    filings = {path.name.removesuffix(".gz"): read_filing(path) for path in paths}
    seconds = time.process_time() - started
    judged = {
        f"{name} {section}": faults(filings[name], section, expected)
        for name, sections in json.loads((folder / "expected.json").read_bytes()).items()
        for section, expected in sections.items()
    }
    for name, found in judged.items():
        if found:
            print(f"wrong: {name}: {'; '.join(found)}")
    print(f"{sum(not found for found in judged.values())} of {len(judged)} sections right")
    print(f"{seconds / megabytes:.3f} CPU seconds a megabyte, over {megabytes:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
