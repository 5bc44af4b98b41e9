#!/usr/bin/env bash
# pack.sh ARCHIVE FILE... -- RESOURCE...: makes the bundle. Files go at its top, and resources where
# the karat command looks for them.
set -euo pipefail
archive=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
top=$work/karat-cuda
mkdir "$top"

while [[ $1 != -- ]]; do
  cp --dereference "$1" "$top"
  shift
done
for resource in "${@:2}"; do
  install -D "$resource" "$top/karat.runfiles/karat/${resource#bazel-out/*/bin/}"
done

tools/release/copy_libraries.sh "$top/karat" "$top/lib"

tar --create --directory="$work" --sort=name --mtime=2000-01-01 --owner=0 --group=0 --numeric-owner \
  --mode=u+w karat-cuda | gzip --no-name >"$archive"
