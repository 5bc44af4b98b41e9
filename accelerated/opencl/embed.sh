#!/usr/bin/env bash
# Prints C that holds each file as a string: kernels/pool.cl becomes karat_pool_cl. A #line in front
# of each makes a build log cite the file.
set -euo pipefail
for file in "$@"; do
  name=${file##*/}
  echo "const char karat_${name//./_}[] = {"
  { echo "#line 1 \"$name\"" && cat "$file"; } | od -An -v -to1 | sed "s/[0-7]\+/'\\\\&',/g"
  echo "0};"
done
