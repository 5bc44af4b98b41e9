#!/usr/bin/env bash
# copy_libraries.sh PROGRAM FOLDER: copies the libraries that it needs and a machine may lack, each
# with its licence where Debian has one. The C and C++ runtimes must be the machine's own, since its
# device drivers are linked against them.
set -euo pipefail
mkdir -p "$2"
ldd "$1" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+)\.so/ { print $3 }' |
  while read -r library; do
    cp --dereference "$library" "$2"
    package=$(dpkg --search "*/${library##*/}" 2>/dev/null | head -n 1 | cut -d: -f1) || continue
    cp "/usr/share/doc/$package/copyright" "$2/$package.copyright" || true
  done
