#!/usr/bin/env bash
# pack.sh LISTING ARCHIVE: makes the release (docs/install.md). Each line of the listing is a file
# and its place.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
top=$work/karat

while read -r file place; do
  mode=644
  if [[ $(head -c 4 "$file" | tr -d '\0') == $'\x7fELF' || $file == *.sh ]]; then mode=755; fi
  install -D --mode="$mode" "$file" "$top/$place"
done <"$1"

# The command finds its own files beside the real program.
mkdir "$top/bin"
ln -s ../lib/karat/karat "$top/bin/karat"
version=$("$top/bin/karat" --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+')
sed -i "s/@VERSION@/$version/" "$top"/{lib/pkgconfig/karat.pc,share/man/man1/karat.1,lib/karat/MODULE.bazel.in}

# The Bazel module's files have a suffix in the checkout, where they are not to be read as its own.
find "$top/lib/karat" -name '*.in' | while read -r file; do mv "$file" "${file%.in}"; done

tools/release/copy_libraries.sh "$top/bin/karat" "$top/lib/karat/lib"

# The worker's sources all go in one folder, so that one command builds them.
(
  cd "$top/share/karat/worker"
  mv reference/include/karat .
  rmdir reference/include
  find conformance reference -name '*.c' | while read -r file; do mv "$file" "${file//\//_}"; done
)

# The manual page has the command's own help, so that the two cannot differ.
describe_commands() {
  "$top/bin/karat" --help | sed -n 's/^  karat \([a-z][-a-z ]*\).*/\1/p' | while read -r -a words; do
    LC_ALL=C "$top/bin/karat" "${words[@]}" --help | awk '
      function plain(text) { gsub(/-/, "\\-", text); return text }
      NR == 2 { sub(/^ +/, ""); sub(/ \[OPTION[^]]*\]/, ""); print ".SS " plain($0) }
      NR == 4 { print plain($0) }
      /^  -/ && !/--help/ { sub(/^ +/, ""); split($0, parts, /  +/); print ".TP\n.B " plain(parts[1]) "\n" plain(parts[2]) }'
  done
}
describe_commands >"$work/commands"
sed -i -e "/@COMMANDS@/r $work/commands" -e '/@COMMANDS@/d' "$top/share/man/man1/karat.1"

tar --create --directory="$work" --sort=name --mtime=2000-01-01 --owner=0 --group=0 --numeric-owner \
  --mode=u+w,go+rX karat | gzip --no-name --fast >"$2"
