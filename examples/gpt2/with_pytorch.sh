#!/usr/bin/env bash
# Installs PyTorch and Transformers into an environment of their own, and runs $MODULE there.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "${BUILD_WORKSPACE_DIRECTORY:?start it with tools/bazel run}/tools/setup.sh"
install_python gpt2 "$BUILD_WORKSPACE_DIRECTORY/examples/gpt2/requirements.txt"
# The runner asks for huge pages, so PyTorch is to have them too.
export KARAT_RUNFILES=${PWD%/*} PYTHONDONTWRITEBYTECODE=1 THP_MEM_ALLOC_ENABLE=1
exec "$cache/gpt2/bin/python" -m "${MODULE:?}" "$@"
