"""Telling whether anyone has typed in a notebook. Its metadata hold its digest as published."""

import hashlib
import json
from typing import Any


def typed_digest(cells: list[dict[str, Any]]) -> str:
    """Of all that can be typed or pasted. Jupyter adds an empty cell after the last that ran.

    `booktools/lite/static/editions.js` computes the same for the notebooks that browsers have
    stored, so a change here would make all of those count as typed in.
    """
    typed = [("".join(cell["source"]), cell.get("attachments") or None) for cell in cells]
    return hashlib.sha256(json.dumps([t for t in typed if t[0]]).encode()).hexdigest()[:16]
