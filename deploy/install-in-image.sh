#!/bin/sh
# Installs Unknot into an environment of its own: install-in-image.sh VENV [UV_OPTION...]
# With TRAINING set, it adds a second torch, several GB, which only training needs.
set -eu
venv=$1
shift
cd "$(dirname "$0")/.."

unset UV_OVERRIDE # vLLM's image forces its own NCCL with it, and the lock has another
[ -n "${TRAINING:-}" ] || set -- --overrides deploy/without-torch.txt "$@"
uv venv --no-cache --python python3 "$venv"
uv pip install --no-cache --compile-bytecode --python "$venv/bin/python" \
    --constraints requirements.lock "$@" '.[postgres]'
