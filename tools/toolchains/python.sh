#!/usr/bin/env bash
# Starts Karat's Python for python_module and python_test, from the root of the runfiles.
set -euo pipefail
export PYTHONDONTWRITEBYTECODE=1
# For the karat command, which is among these files and has none beside it.
export KARAT_RUNFILES=${PWD%/*}
if [[ $2 == pytest ]]; then
  # NumPy's idle threads would spin in each process, and take the other test's core.
  export OPENBLAS_THREAD_TIMEOUT=4
  set -- "$@" --basetemp="$TEST_TMPDIR/pytest" --junitxml="$XML_OUTPUT_FILE"
fi
exec "$KARAT_PYTHON" "$@"
