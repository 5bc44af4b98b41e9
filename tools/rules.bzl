"""The rules that defs.bzl uses. Bazel 7 has them built in."""

# buildifier: disable=native-cc-binary
cc_binary = native.cc_binary
sh_test = native.sh_test
