#!/usr/bin/env bash
# Usage: CLAIMS='WORD...' claims_test.sh PROBE WORKER LIBRARY [LAUNCHER...]
# Checks that a build is what it claims to be. One that had fallen back to the host's toolchain, or
# had lost a flag, would pass every case.
set -euo pipefail

probe=("${@:4}" "$1")
binaries=("$2" "$3")
library=$3
facts=$("${probe[@]}")
echo "the probe says: ${facts//$'\n'/ }"

declare -A reports=(
  [float-cast]='is outside the range of representable values'
  [heap-overflow]='AddressSanitizer: heap-buffer-overflow'
  [misaligned]='load of misaligned address'
  [signed-overflow]='signed integer overflow'
  [stack-overflow]='AddressSanitizer: stack-buffer-overflow'
  [unset-value]='MemorySanitizer: use-of-uninitialized-value'
)

is_fact() { grep -qxF -- "$1" <<<"$facts"; }

# The compiler records each file's flags in the binary. Of two that conflict, the last one counts.
# every_file_has PREFIX FLAG
every_file_has() {
  local binary lines line last
  for binary in "${binaries[@]}"; do
    lines=$(tr '\0' '\n' <"$binary" | grep -a -- ' -std=c11') || return 1
    while read -r line; do
      last=$1${line##*" $1"}
      [[ ${last%% *} == "$2" ]] || return 1
    done <<<"$lines"
  done
}

# A report is not enough: the program must end there.
stops() {
  local output
  ! output=$("${probe[@]}" "$1" 2>&1) && [[ $output == *"${reports[$1]}"* && $output != *survived* ]]
}

holds() {
  case $1 in
    host) is_fact "$(uname -m)" ;;
    -O*) every_file_has -O "$1" ;;
    -ffp-contract=*) every_file_has -ffp-contract= "$1" ;;
    asan | msan | ubsan) grep -qa "__$1_" "$library" ;;
    stops:*) stops "${1#stops:}" ;;
    *) is_fact "$1" ;;
  esac
}

status=0
read -ra claims <<<"${CLAIMS:?}"
for claim in "${claims[@]}" -ffp-contract=off; do
  if holds "$claim"; then
    echo "true:  $claim"
  else
    echo "FALSE: $claim"
    status=1
  fi
done
exit "$status"
