"""results_v1.json was written by version 0.1.0. It must never be regenerated."""

import json
from pathlib import Path

from report import Results


def holds(now, stored):
    if isinstance(stored, dict):
        return all(key in now and holds(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds, now, stored))
    return now == stored


def test_results_stored_in_format_1_open_whole():
    text = Path(__file__).with_name("results_v1.json").read_text("utf-8")
    stored = json.loads(text)
    assert stored.pop("format") == 1
    assert holds(json.loads(Results.from_json(text).to_json()), stored)
