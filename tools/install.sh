#!/usr/bin/env bash
# tools/bazel run //tools:install -- PREFIX: unpacks the release archive there (docs/install.md).
set -euo pipefail
archive=$(realpath "$1")
if (($# != 2)) || [[ -z $2 || $2 == -* ]]; then
  echo "usage: tools/bazel run //tools:install -- PREFIX" >&2
  exit 2
fi
cd "${BUILD_WORKING_DIRECTORY:-.}"
prefix=$2
if ! mkdir -p "$prefix" || [[ ! -w $prefix ]]; then
  echo "karat: cannot write to $prefix. Choose another folder, such as ~/.local, or run:" >&2
  echo "    sudo tar -xf ${archive@Q} -C ${prefix@Q} --strip-components=1 --no-overwrite-dir" >&2
  exit 2
fi
# What an earlier release had and this one lacks must not stay. Nothing else is in these folders.
rm -rf "$prefix"/lib/karat/{karat.runfiles,lib,reference,tools} "$prefix/share/karat/worker"
(cd "$prefix" && tar --extract --file="$archive" --strip-components=1 --no-same-owner --no-overwrite-dir --keep-directory-symlink)
echo "Installed $(realpath "$prefix")/bin/karat. \`karat doctor\` says what can run here."
