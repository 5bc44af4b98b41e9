# shellcheck shell=bash
# For the bundle's scripts: where its files and NVIDIA's tools and libraries are.
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
toolkit=${CUDA_HOME:-/usr/local/cuda}
export PATH=$PATH:$toolkit/bin KARAT_RUNFILES=$here/karat.runfiles
export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}:$toolkit/lib64
# cuRAND and cuDNN may have come with a Python framework instead.
packages=$(timeout 5 python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))' 2>/dev/null)
for folder in "$packages"/nvidia/*/lib; do
  if [[ -d $folder ]]; then LD_LIBRARY_PATH+=:$folder; fi
done
