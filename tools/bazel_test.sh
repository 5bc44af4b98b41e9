#!/usr/bin/env bash
# bazel_test.sh KARAT PORT [OPTION...]: `karat run`, as Bazel's protocol for tests asks.
set -euo pipefail
# An installed command has its files beside it. One that Bazel built has them among the test's.
if [[ -d $1.runfiles ]]; then export KARAT_RUNFILES=$PWD/$1.runfiles; fi
run=("./$1" run "./${2#./}" "${@:3}")
if [[ -n ${TESTBRIDGE_TEST_ONLY:-} ]]; then run+=(--filter="$TESTBRIDGE_TEST_ONLY"); fi
report=$TEST_UNDECLARED_OUTPUTS_DIR/report.json
outputs=(
  --junit="$XML_OUTPUT_FILE"
  --json="$report"
  --html="$TEST_UNDECLARED_OUTPUTS_DIR/report.html"
  --reproducers="$TEST_UNDECLARED_OUTPUTS_DIR"
)
[[ -n ${TEST_TOTAL_SHARDS:-} ]] || exec "${run[@]}" "${outputs[@]}"

touch "$TEST_SHARD_STATUS_FILE"
status=0
"${run[@]}" "${outputs[@]}" --shard="$((TEST_SHARD_INDEX + 1))/$TEST_TOTAL_SHARDS" || status=$?
if ((status != 2)) || ! grep -qs '"error": *"no case ran' "$report"; then exit "$status"; fi

# With few cases a shard may have none to run. That is no failure, unless no shard has any.
echo "This shard had nothing to run, so it checks that the others have."
status=0
"${run[@]}" --fail-fast --no-diagnosis || status=$?
((status <= 1)) || exit "$status"
echo '<testsuites name="karat" tests="0" failures="0" errors="0" skipped="0"/>' >"$XML_OUTPUT_FILE"
