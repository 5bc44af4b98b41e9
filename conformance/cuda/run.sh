#!/usr/bin/env bash
# Runs Karat's CUDA port on this machine's GPU: the suite, compute-sanitizer and the benchmarks. Then it
# runs the suite on cuDNN, which has no say in the status.
#
#   ./run.sh [--rehearse] [--sample] FOLDER
#
# --rehearse uses the simulator instead of a GPU. --sample gives the suite only the sanitizer's cases.
# The reports go into FOLDER. The status is 0 if every stage passed, 1 if not, and 2 if none could run.
set -uo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# Seconds for each stage. With a second each to stop it, they come to less than 8 minutes.
declare -A limit=([suite]=150 [memcheck]=60 [racecheck]=45 [synccheck]=30 [bench]=170)
all_stages=460 # cuDNN has what the others leave of this.

die() {
  echo "run.sh: $1" >&2
  exit 2
}

kind=device port=$here/libkarat_cuda.so bench=$here/bench whole=true
sanitizer_options=()
while [[ ${1:-} == -* ]]; do
  case $1 in
    --rehearse)
      kind=rehearsal port=$here/libcuda_rehearsal.so bench=$here/bench_rehearsal
      sanitizer_options=(--require-cuda-init no)
      limit[suite]=900 # The simulator is slow.
      ;;
    --sample) whole=false ;;
    *) die "usage: run.sh [--rehearse] [--sample] FOLDER" ;;
  esac
  shift
done
[[ $# == 1 ]] || die "usage: run.sh [--rehearse] [--sample] FOLDER"
[[ ! -e $1/summary.txt ]] || die "$1 already holds a report"
mkdir -p -- "$1" || die "cannot make $1"
out=$(cd -- "$1" && pwd)

toolkit=${CUDA_HOME:-/usr/local/cuda}
export PATH=$PATH:$toolkit/bin KARAT_RUNFILES=$here/karat.runfiles
export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}:$toolkit/lib64
# cuRAND and cuDNN may have come with a Python framework instead.
packages=$(timeout 5 python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))' 2>/dev/null)
for folder in "$packages"/nvidia/*/lib; do
  [[ -d $folder ]] && LD_LIBRARY_PATH+=:$folder
done

first=$("$here/karat" run "$port" --filter random_bits/u32/5/any 2>&1)
(($? < 2)) || die "$first"
device=$(sed -n '1s/^[^:]*: on //p' <<<"$first")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# A sample of the cases, which takes every path of every operation.
mapfile -t sample < <("$here/karat" list | sed -n '1~31s/^/--filter=/p')

note() { printf '%-10s %s\n' "$1" "$2" | tee -a "$out/summary.txt"; }
status=0

# stage NAME COMMAND...: runs it within its limit, and keeps its output in NAME.txt.
stage() {
  local start=$SECONDS result=passed
  timeout --kill-after=1 "${limit[$1]}" "${@:2}" >"$out/$1.txt" 2>&1
  case $? in
    0) ;;
    124 | 137) result="FAILED, out of time" status=1 ;;
    *) result=FAILED status=1 ;;
  esac
  note "$1" "$result after $((SECONDS - start)) s. $(tail -n 1 "$out/$1.txt")"
}

note format 1
note kind "$kind"
note device "$device"
note driver "$(nvidia-smi --query-gpu=driver_version --format=csv,noheader --id=0 2>/dev/null || echo unknown)"
note date "$(date -u +%F)"
note sources "$(<"$here/sources.sha256")"

chosen=("${sample[@]}")
$whole && chosen=()
note cases "$($whole && echo all || echo sample)"
stage suite "$here/karat" run "$port" --json "$work/suite.json" "${chosen[@]}"
[[ -e $work/suite.json ]] && gzip --stdout "$work/suite.json" >"$out/suite.json.gz"

# Not initcheck: the worker uploads poison, so no memory is ever unwritten.
for tool in memcheck racecheck synccheck; do
  if command -v compute-sanitizer >/dev/null; then
    stage "$tool" compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 \
      "${sanitizer_options[@]}" "$here/karat" run "$port" "${sample[@]}"
  else
    note "$tool" "SKIPPED: compute-sanitizer is not on PATH"
    status=1
  fi
done

stage bench "$bench" --json "$out/bench.json"

# Prints how cuDNN did. What falls short there is a finding about cuDNN, and not about Karat's port.
try_cudnn() {
  local start=$SECONDS left=$((all_stages - SECONDS)) result
  if [[ ! -e $here/libcudnn.so ]]; then
    echo "SKIPPED: the bundle was built without cuDNN's headers"
  elif ((left < 10)); then
    echo "SKIPPED: no time is left"
  else
    timeout --kill-after=1 "$left" "$here/karat" run "$here/libcudnn.so" --json "$work/cudnn.json" \
      --filter '*_pool2d/*' --filter 'winograd_conv2d/*' >"$out/cudnn.txt" 2>&1
    case $? in
      0) result="passed after $((SECONDS - start)) s." ;;
      1) result="DIFFERS after $((SECONDS - start)) s." ;;
      2) result=SKIPPED: ;;
      *) result="STOPPED after $((SECONDS - start)) s, of the $left that were left." ;;
    esac
    [[ -e $work/cudnn.json ]] && gzip --stdout "$work/cudnn.json" >"$out/cudnn.json.gz"
    echo "$result $(tail -n 1 "$out/cudnn.txt")"
  fi
}
note cudnn "$(try_cudnn)"
exit "$status"
