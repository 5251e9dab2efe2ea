"""A result's key: a hash of all that it was made from."""

import hashlib
import json


def key_of(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]
