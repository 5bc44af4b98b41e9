#!/usr/bin/env bash
# Runs Karat's CUDA port on this machine's GPU: the suite, compute-sanitizer and the benchmarks. Then it
# runs the suite on cuDNN and cuBLAS, which have no say in the status.
#
#   ./run.sh [--rehearse] [--sample] [--jobs N] [--seconds N] FOLDER
#
# --rehearse uses the simulator instead of a GPU. --sample gives the suite only the sanitizer's cases.
# The reports go into FOLDER, and FOLDER/results.tar.gz has them all. The status is 0 if every stage
# passed, 1 if not, and 2 if none could run.
set -uo pipefail
# shellcheck source=conformance/cuda/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
usage="usage: run.sh [--rehearse] [--sample] [--jobs N] [--seconds N] FOLDER"

# The percentage of the whole time by which each stage must have ended. So a stage also gets what
# those before it have left.
declare -A deadline=([suite]=45 [memcheck]=53 [racecheck]=61 [synccheck]=65 [bench]=95 [cudnn]=98 [cublas]=100)

die() {
  echo "run.sh: $1" >&2
  exit 2
}

kind=device port=$here/libkarat_cuda.so bench=("$here/bench.sh") whole=true seconds=
# A worker and its thread of the driver keep two cores busy.
jobs=$(($(nproc) / 2))
jobs=$((jobs < 1 ? 1 : jobs > 8 ? 8 : jobs))
sanitizer_options=()
while [[ ${1:-} == -* ]]; do
  case $1 in
    --rehearse)
      kind=rehearsal port=$here/libcuda_rehearsal.so
      bench+=(--rehearse)
      sanitizer_options=(--require-cuda-init no)
      : "${seconds:=3000}" # The simulator is slow.
      ;;
    --sample) whole=false ;;
    --jobs | --seconds)
      [[ ${2:-} =~ ^[1-9][0-9]{0,5}$ ]] || die "$1 takes a whole number above 0"
      declare "${1#--}=$2"
      shift
      ;;
    *) die "$usage" ;;
  esac
  shift
done
: "${seconds:=900}"
[[ $# == 1 ]] || die "$usage"
[[ ! -e $1/summary.txt && ! -e $1/results.tar.gz ]] || die "$1 already holds a report"
mkdir -p -- "$1" || die "cannot make $1"
out=$(cd -- "$1" && pwd)

first=$(timeout "$seconds" "$here/karat" run "$port" --filter random_bits/u32/5/any 2>&1)
(($? < 2)) || die "${first:-the port did not start in time}"
device=$(sed -n '1s/^[^:]*: on //p' <<<"$first")
# A GPU in an exclusive mode takes one process at a time.
if nvidia-smi --query-gpu=compute_mode --format=csv,noheader 2>/dev/null | grep -qi exclusive; then jobs=1; fi

work=$(mktemp -d)
# Also after a signal. The folder may hold other files, which stay out of the archive.
reports=(summary.txt {suite,memcheck,racecheck,synccheck,bench,cudnn,cublas}.txt {suite,cudnn,cublas}.json.gz bench.json)
trap 'tar --create --gzip --file="$out/results.tar.gz" --directory="$out" --ignore-failed-read \
  --warning=no-failed-read "${reports[@]}"; rm -rf "$work"' EXIT
# A sample of the small cases, and the few others that it needs to take every path of the port.
mapfile -t sample < <({
  "$here/karat" list --exclude '*/large' | sed -n 1~101p
  "$here/karat" list --calls "$here/paths.calls" --filter '*/src0_dst0/own_call'
} | sed 's/^/--filter=/')

note() { printf '%-10s %s\n' "$1" "$2" | tee -a "$out/summary.txt"; }
status=0

left_for() { echo $((seconds * deadline[$1] / 100 - SECONDS)); }

# stage NAME COMMAND...: runs it until its deadline, and keeps its output in NAME.txt.
stage() {
  local start=$SECONDS result=passed left
  left=$(left_for "$1")
  timeout --kill-after=2 $((left < 1 ? 1 : left)) "${@:2}" >"$out/$1.txt" 2>&1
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
note jobs "$jobs"
stage suite "$here/karat" run "$port" --jobs "$jobs" --json "$work/suite.json" "${chosen[@]}"
[[ -e $work/suite.json ]] && gzip --stdout "$work/suite.json" >"$out/suite.json.gz"

# Not initcheck: the worker uploads poison, so no memory is ever unwritten.
for tool in memcheck racecheck synccheck; do
  if command -v compute-sanitizer >/dev/null; then
    # Without padding, an access past one buffer may land in the next, and pass.
    padding=()
    [[ $tool == memcheck ]] && padding=(--padding 4096)
    stage "$tool" compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 \
      "${padding[@]}" "${sanitizer_options[@]}" "$here/karat" run "$port" --jobs "$jobs" "${sample[@]}"
  else
    note "$tool" "SKIPPED: compute-sanitizer is not on PATH"
    status=1
  fi
done

stage bench "${bench[@]}" --json "$out/bench.json"

# try_library NAME FILTER...: prints how NVIDIA's library did. What falls short there is a finding
# about that library, and not about Karat's port.
try_library() {
  local start=$SECONDS left result
  left=$(left_for "$1")
  if [[ ! -e $here/lib$1.so ]]; then
    echo "SKIPPED: the bundle was built without its headers"
  elif ((left < 10)); then
    echo "SKIPPED: no time is left"
  else
    timeout --kill-after=2 "$left" "$here/karat" run "$here/lib$1.so" --jobs "$jobs" --json "$work/$1.json" \
      "${@:2}" >"$out/$1.txt" 2>&1
    case $? in
      0) result="passed after $((SECONDS - start)) s." ;;
      1) result="DIFFERS after $((SECONDS - start)) s." ;;
      2) result=SKIPPED: ;;
      *) result="STOPPED after $((SECONDS - start)) s, of the $left that were left." ;;
    esac
    [[ -e $work/$1.json ]] && gzip --stdout "$work/$1.json" >"$out/$1.json.gz"
    echo "$result $(tail -n 1 "$out/$1.txt")"
  fi
}
note cudnn "$(try_library cudnn --filter '*_pool2d/*' --filter 'winograd_conv2d/*' --filter 'conv2d/*')"
note cublas "$(try_library cublas --filter 'winograd_conv2d/*' --filter 'matmul/*')"
exit "$status"
