"""A program that follows a release's docs keeps working."""

import json
from pathlib import Path

import pytest

from tests.released.interface import PARTS, names

RELEASES = sorted(Path(__file__).parents[1].glob("data/released/*/interface.json"))


@pytest.mark.parametrize("part", PARTS)
def test_every_released_name_is_still_there(part, tmp_path):
    released = {name for file in RELEASES for name in json.loads(file.read_text())[part]}
    assert len(released) > 30
    assert released - set(names(part, tmp_path)) == set()
