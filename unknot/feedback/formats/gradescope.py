"""Gradescope: for each submission, a `results.json` with one test that is worth no points.

`unknot-client gradescope --advice` adds it to the autograder's own.
"""

import json
from collections.abc import Iterator, Sequence

from unknot.feedback.formats.packing import OutputFile, encoded
from unknot.feedback.formats.text import plain
from unknot.feedback.sheets import AdviceSheet


def files(assignment: str, sheets: Sequence[AdviceSheet]) -> Iterator[OutputFile]:
    for sheet in sheets:
        assert sheet.receipt
        test = {"name": sheet.heading, "output": plain(sheet), "score": 0, "max_score": 0}
        test |= {"name_format": "text", "output_format": "text", "extra_data": {"unknot": True}}
        text = json.dumps({"tests": [test]}, indent=1, ensure_ascii=False)
        yield f"{assignment}/{sheet.receipt.address}/results.json", encoded(text + "\n")
