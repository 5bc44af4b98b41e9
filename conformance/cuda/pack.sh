#!/usr/bin/env bash
# pack.sh ARCHIVE FILE... -- RESOURCE...: makes the bundle. Files go at its top, and resources where
# the karat command looks for them.
set -euo pipefail
archive=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
top=$work/karat-cuda
mkdir -p "$top/lib"

while [[ $1 != -- ]]; do
  cp --dereference "$1" "$top"
  shift
done
for resource in "${@:2}"; do
  install -D "$resource" "$top/karat.runfiles/karat/${resource#bazel-out/*/bin/}"
done

# The C and C++ runtimes must be the machine's own, since its GPU driver is linked against them.
ldd "$top/karat" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+)\.so/ { print $3 }' |
  xargs --no-run-if-empty cp --dereference --target-directory="$top/lib"

tar --create --directory="$work" --sort=name --mtime=2000-01-01 --owner=0 --group=0 --numeric-owner \
  --mode=u+w karat-cuda | gzip --no-name >"$archive"
