# shellcheck shell=bash
# Installers, for tools/bazel and .ci/run. They write to standard error only. Where one cannot
# install, it prints the command to run by hand and fails. KARAT_NO_INSTALL=1 makes them all do that.
# With KARAT_MINIMAL=1, which pip's build sets, they never run sudo.

tools=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/karat

say() { echo "karat: $*" >&2; }
die() {
  say "$@"
  exit 2
}

have() { command -v "$1" >/dev/null; }
have_file() { compgen -G "$1" >/dev/null; }
have_library() { pkg-config --exists "$1" 2>/dev/null; }

advise() { say "could not install that. Run this yourself:"$'\n'"    $*"; }

attempt() {
  [[ -z ${KARAT_NO_INSTALL:-} ]] && "$@" >&2 && return
  advise "${@@Q}"
  return 1
}

# once KEY COMMAND...: for optional parts. A failure is not fatal, and is not tried again until KEY
# changes, so that a machine without network or sudo does not wait on every build.
once() {
  local stamp
  stamp=$cache/gave-up/$(cksum <<<"$1" | cut -d' ' -f1)
  shift
  [[ -e $stamp ]] || "$@" && return
  say "going on without it: the targets that need it are skipped"
  [[ -z ${KARAT_NO_INSTALL:-} ]] || return 0
  mkdir -p "$cache/gave-up"
  touch "$stamp"
  say "to try again: rm ${stamp@Q}"
}

install_debian() {
  (($#)) || return 0
  say "these packages are missing: $*"
  local root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || root=(sudo "${root[@]}")
  if [[ -z ${KARAT_NO_INSTALL:-} && ($EUID == 0 || -z ${KARAT_MINIMAL:-}) ]] && have apt-get && have "${root[0]}"; then
    # One unreachable source fails the update, though the others may serve.
    "${root[@]}" apt-get -qq update >&2 || true
    "${root[@]}" apt-get -qq install -y --no-install-recommends "$@" >&2 && return
  fi
  advise "sudo apt-get update && sudo apt-get install $*"
  return 1
}

conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# install_conda FOLDER PACKAGE...: fails without a word where there is no conda client.
install_conda() {
  local client
  client=$(conda_client) || return
  attempt "$client" create --quiet --yes --prefix "$cache/$1" --override-channels --channel conda-forge "${@:2}"
}

# install_python FOLDER REQUIREMENTS: a copy of the requirements marks the environment as complete.
install_python() {
  local environment=$cache/$1
  cmp -s "$2" "$environment/requirements.txt" && [[ -x $environment/bin/python ]] && return
  say "the Python packages of ${2#"$(dirname "$tools")/"} are missing"
  if [[ -z ${KARAT_NO_INSTALL:-} ]] && python3 -m venv --clear "$environment" >&2 &&
    "$environment/bin/pip" install --quiet --requirement "$2" >&2; then
    cp "$2" "$environment/requirements.txt"
    return
  fi
  advise "python3 -m venv ${environment@Q} && ${environment@Q}/bin/pip install -r ${2@Q} && cp ${2@Q} ${environment@Q}"
  return 1
}
