"""Declares everything that Karat takes from the machine."""

load(":machine.bzl", "machine_repository")
load(":system_library.bzl", "system_library")

# buildifier: disable=unnamed-macro
def karat_workspace():
    """Declares the repositories, and registers the toolchains that the machine has."""
    machine_repository(name = "karat_machine")
    system_library(name = "glib", module = "glib-2.0", package = "libglib2.0-dev")
    system_library(name = "gtest", module = "gtest", package = "libgtest-dev")
    system_library(name = "jansson", module = "jansson", package = "libjansson-dev")
    system_library(name = "xxhash", module = "libxxhash", package = "libxxhash-dev")
    system_library(name = "opencl", module = "OpenCL", package = "ocl-icd-opencl-dev", optional = True)
    native.register_toolchains("@karat_machine//:all")
