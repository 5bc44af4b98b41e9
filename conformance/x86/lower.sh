#!/usr/bin/env bash
# Runs `karat run` on the AVX-512 kernels with a CPU that has only AVX2, since QEMU has no AVX-512. Clang
# compiles their source to LLVM's vectors of 512 bits, and then splits each of those in two.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
flags=(-std=c11 -D_DEFAULT_SOURCE -ffp-contract=off -fPIC -I. -Ireference/include)

for source in accelerated/{cpu/*/*.c,x86/{*/*.c,slice.c,sparse.c,table.c}} conformance/x86/lowered.c; do
  clang "${flags[@]}" -march=haswell -mavx512{f,bw,dq,vl} -O1 -Xclang -disable-llvm-passes -S -emit-llvm "$source" -o - |
    sed -E 's/\+avx512[a-z]*,//g; s/ immarg//g; s/@llvm\.x86\.avx512\.(mask\.)?([a-z0-9]+)\.512/@lowered_\2/;
            s/@llvm\.x86\.avx512\.(mask\.)?([a-z]+)\.([a-z]+)\.512/@lowered_\2_\3/' |
    clang -x ir -march=haswell -ffp-contract=off -fPIC -O1 -Wno-override-module -c - -o "$work/${source//\//_}.o"
done
gcc "${flags[@]}" -O2 -shared -fopenmp '-D__builtin_cpu_supports(name)=1' -DWITHOUT_VNNI '-DNAME="x86-avx512-lowered"' \
  -Dkarat_x86_table_avx2=karat_x86_table_avx512 accelerated/{shared/*.c,x86/{port,threads,x86}.c} \
  reference/{call,ops,plan,*/plan}.c "$work"/*.o -Wl,--no-undefined -o "$work/port.so"
KARAT_RUNFILES=${PWD%/*} tools/karat run "$work/port.so" "$@"
