#!/usr/bin/env bash
# from_bundle.sh ARCHIVE [OPTION...]: runs the bundle's benchmark on this machine.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar --extract --file="$1" --directory="$work"
"$work/karat-cuda/bench.sh" "${@:2}"
