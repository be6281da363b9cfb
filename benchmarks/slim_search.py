"""What slimming costs code search on CoSQA's dev queries, beside random removal.

    python -m benchmarks slim_search FOLDER [--functions N] [--ratios 0.1 0.3] [--no-docstrings]

FOLDER is `data/search` of Jun-jie-Huang/CoCLR. Prints a row for each ratio and method.
"""

import json
import random
import re
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.support.arguments import parser_for
from unknot.slim import Language, slim
from unknot.slim.categories import categorise
from unknot.slim.removal import without

DOCSTRING = re.compile(r'''[rRuU]?("""|\'\'\').*?\1''', re.DOTALL)


class Embedder:
    def __init__(self, name):
        self.tokenizer, self.model = (
            AutoTokenizer.from_pretrained(name),
            AutoModel.from_pretrained(name),
        )

    @torch.inference_mode()
    def embed(self, texts):
        """Unit vectors, and the number of tokens that the model read."""
        ids = self.tokenizer(texts, truncation=True, max_length=256)["input_ids"]
        order = sorted(range(len(ids)), key=lambda place: len(ids[place]))
        vectors = torch.empty(len(ids), self.model.config.hidden_size)
        for start in range(0, len(order), 16):
            places = order[start : start + 16]
            batch = self.tokenizer.pad({"input_ids": [ids[n] for n in places]}, return_tensors="pt")
            states = self.model(**batch).last_hidden_state
            vectors[places] = (states * batch["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(vectors), sum(map(len, ids))


def at_random(code, ratio):
    tokens = categorise(data := code.encode(), Language.PYTHON)
    return without(data, tokens, random.Random(code).sample(tokens, round(len(tokens) * ratio)))


METHODS = {"slim": lambda code, ratio: slim(code, ratio).code, "random": at_random}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--functions", type=int, help="search the answers and others, so many")
    parser.add_argument("--ratios", type=float, nargs="+", default=[0.1, 0.2, 0.3, 0.4, 0.5])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--no-docstrings", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(1)
    numbers = json.loads((options.folder / "code_idx_map.txt").read_bytes())
    queries = json.loads((options.folder / "cosqa-retrieval-dev-500.json").read_bytes())
    wanted = {query["retrieval_idx"] for query in queries}
    codes = random.Random(0).sample(list(numbers), len(numbers))
    codes = sorted(codes, key=lambda code: numbers[code] not in wanted)[: options.functions]
    places = {numbers[code]: place for place, code in enumerate(codes)}
    answers = torch.tensor([[places[query["retrieval_idx"]]] for query in queries])
    if options.no_docstrings:
        codes = [DOCSTRING.sub("", code, count=1) for code in codes]
    embedder = Embedder(options.model)
    asked, full = embedder.embed([query["doc"] for query in queries])[0], None
    for ratio, method in [(0, "slim"), *((r, m) for r in options.ratios for m in options.methods)]:
        started = time.process_time()
        vectors, tokens = embedder.embed([METHODS[method](code, ratio) for code in codes])
        seconds, scores = time.process_time() - started, asked @ vectors.T
        mrr = (1 / (scores >= scores.gather(1, answers)).sum(1)).mean().item()
        row = {"mrr": mrr, "tokens": tokens, "seconds": seconds}
        full = full or row
        told = {key: [round(value, 3), round(value / full[key], 3)] for key, value in row.items()}
        print(
            json.dumps({"functions": len(codes), "ratio": ratio, "method": method} | told),
            flush=True,
        )
