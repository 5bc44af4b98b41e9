#!/usr/bin/env bash
# Installs the frameworks, which take several GB, into an environment of their own. Then runs
# the module $MODULE there, with a folder for its reports before the arguments.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "${BUILD_WORKSPACE_DIRECTORY:?start it with tools/bazel run}/tools/setup.sh"
install_python frameworks "$BUILD_WORKSPACE_DIRECTORY/conformance/adapters/requirements.txt"
if [[ ${MODULE:?} == *.survey && -z ${KARAT_GGML:-} ]]; then
  export KARAT_GGML=$cache/ggml/lib
  ggml=9222
  have_file "$cache/ggml/conda-meta/llama.cpp-$ggml-cpu_*" || install_conda ggml "llama.cpp=$ggml=cpu_*" ||
    say "ggml will fail: set KARAT_GGML to a folder with its libraries; conda-forge's llama.cpp has them"
fi
export KARAT_RUNFILES=${PWD%/*} PYTHONDONTWRITEBYTECODE=1
exec "$cache/frameworks/bin/python" -m "$MODULE" "$cache/reports/${MODULE##*.}" "$@"
