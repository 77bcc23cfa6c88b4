"""Short fingerprints, by which work that was already done is recognised."""

import hashlib
import json


def digest(*parts: object) -> str:
    """A fingerprint of bytes and of anything that prints the same way each time."""
    hashed = hashlib.sha256()
    for part in parts:
        is_raw = isinstance(part, bytes)
        hashed.update(part if is_raw else json.dumps(part, default=str).encode())  # type: ignore[arg-type]
    return hashed.hexdigest()[:20]
