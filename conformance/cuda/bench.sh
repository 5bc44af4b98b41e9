#!/usr/bin/env bash
# bench.sh [--rehearse] [OPTION...]: times the CUDA port beside its peers, and holds it to its targets.
# The options are those of `karat bench`, and so is the status.
set -uo pipefail
# shellcheck source=conformance/cuda/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"

ports=(libkarat_cuda.so) peers=(libkarat_cuda_scalar.so libcopy.so libcurand.so libcudnn.so libcublas.so)
words=(--calls "$here/bench.calls")
if [[ ${1:-} == --rehearse ]]; then
  ports=(libcuda_rehearsal.so) peers=(libcuda_scalar.so libcopy_rehearsal.so)
  words=(--calls "$here/rehearsal.calls" --dry-run)
  shift
fi
# The scalar build is Karat's own, so it is judged too.
ports+=("${peers[0]}")
for peer in "${peers[@]:1}"; do
  [[ -e $here/$peer ]] && words+=(--peer "$here/$peer")
done
"$here/karat" bench "${ports[@]/#/$here/}" "${words[@]}" "$@" | "$here/targets.sh"
