"""Whether slimming helps where Unknot only reads code: finding classmates, and long prompts.

    python benchmarks/slim_uses.py COURSE [--queries 100] [--ratio 0.3]

Finding: a program's nearest by another author, scored by its similarity in the student's names.
Prompts: how many `refactor` prompts overflow the context, and how many fit with slimmed examples.
"""

import argparse
import json
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from unknot.core.settings import load_settings
from unknot.course.folder import assignment_folders
from unknot.engine.counting import token_counter
from unknot.peers.index import Index
from unknot.peers.loading import load_classmates
from unknot.peers.renaming import in_names_of
from unknot.program.metrics import similarity
from unknot.program.shapes import shape
from unknot.refactor.prompts import request_for
from unknot.slim import slim


def finding(classes, queries, ratio):
    started, indexes = time.process_time(), defaultdict(Index)
    for name in {name for name, _ in queries}:
        for peer in classes[name]:
            indexes[name].add(shape(slim(peer.code, ratio).code if ratio else peer.code), peer)
    pairs = []
    for name, own in queries:
        near = indexes[name].nearest(shape(slim(own.code, ratio).code if ratio else own.code))
        pairs += [(own.code, peer.code) for _, peer in near if peer.author != own.author][:1]
    seconds = time.process_time() - started
    scores = [similarity(own, in_names_of(own, other) or other) for own, other in pairs]
    return {"ratio": ratio, "similarity": round(mean(scores), 3), "seconds": round(seconds, 2)}


def prompts(codes, ratio):
    settings = load_settings()
    count, room = token_counter(settings.engine.model), settings.engine.context
    system, *examples, _ = request_for("", settings.refactor).messages
    full = sum(count(each.content) + 5 for each in (system, *examples))
    saved = sum(count(each.content) - count(slim(each.content, ratio).code) for each in examples)
    needs = [full + count(c) + 10 + request_for(c, settings.refactor).max_tokens for c in codes]
    over = [need for need in needs if need > room]
    rescued = sum(need - saved <= room for need in over)
    return {"prompts": len(needs), "context": room, "overflow": len(over), "rescued": rescued}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("course", type=Path)
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--ratio", type=float, default=0.3)
    options = parser.parse_args()
    classes = {
        each.name: load_classmates(each).peers for each in assignment_folders(options.course)
    }
    every = [(name, peer) for name, peers in classes.items() for peer in peers]
    queries = random.Random(0).sample(every, min(options.queries, len(every)))
    for ratio in (0, options.ratio):
        print(json.dumps(finding(classes, queries, ratio)))
    print(json.dumps(prompts([peer.code for _, peer in every], options.ratio)))


if __name__ == "__main__":
    main()
