#!/usr/bin/env bash
# bazel_test.sh KARAT PORT [OPTION...]: `karat run`, as Bazel's protocol for tests asks.
set -euo pipefail
options=(
  --junit="$XML_OUTPUT_FILE"
  --json="$TEST_UNDECLARED_OUTPUTS_DIR/report.json"
  --html="$TEST_UNDECLARED_OUTPUTS_DIR/report.html"
  --reproducers="$TEST_UNDECLARED_OUTPUTS_DIR"
)
if [[ -n ${TEST_TOTAL_SHARDS:-} ]]; then
  touch "$TEST_SHARD_STATUS_FILE"
  options+=(--shard="$((TEST_SHARD_INDEX + 1))/$TEST_TOTAL_SHARDS")
fi
if [[ -n ${TESTBRIDGE_TEST_ONLY:-} ]]; then options+=(--filter="$TESTBRIDGE_TEST_ONLY"); fi
exec "$1" run "./$2" "${options[@]}" "${@:3}"
