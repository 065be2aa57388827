#!/bin/sh
# Pin every dependency, for all platforms, by name and version alone.
set -eu
compile() {
    uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate "$@"
}
all=$(mktemp)
trap 'rm "$all"' EXIT
# Resolved together, so that adding an extra changes no version that shapes a result.
echo "torch==2.13.0" | compile --all-extras --constraint - >"$all"
compile --constraint "$all" >requirements.lock
# PyTorch's GPU libraries differ between builds, so they are left for pip to choose.
grep -vxFf requirements.lock "$all" | grep -vE '^(nvidia-|cuda-|triton)' >requirements-extras.lock
