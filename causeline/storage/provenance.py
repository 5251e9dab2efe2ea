"""What a run records about the code that it ran, so that it can be repeated."""

import hashlib
import platform
import re
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from causeline import versions


def provenance() -> dict[str, Any]:
    """The code's hash is of the source files, so it also tells edits that were never committed."""
    package = Path(versions.__file__).parent
    digest = hashlib.sha256()
    for source in sorted(package.rglob("*.py")):
        digest.update(source.read_bytes())
    requirements = [each for each in metadata.requires("causeline") or () if "extra ==" not in each]
    names = sorted(re.split(r"[^\w-]", each)[0] for each in requirements)
    return {
        "code": {"version": metadata.version("causeline"), "hash": digest.hexdigest()[:16]},
        "steps": {
            name.removesuffix("_VERSION").lower(): version
            for name, version in vars(versions).items()
            if name.endswith("_VERSION")
        },
        "packages": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in names},
        "platform": f"{platform.system()} {platform.machine()}",
    }


def changes_between(
    then: Mapping[str, Any], now: Mapping[str, Any], path: str = ""
) -> Iterator[str]:
    """What `now` states otherwise than `then` did."""
    for name, value in now.items():
        if isinstance(value, Mapping):
            yield from changes_between(then.get(name, {}), value, f"{path}{name}.")
        elif then.get(name) != value:
            yield f"{path}{name} was {then.get(name)}, and is {value}."
