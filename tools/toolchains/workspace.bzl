"""Declares everything that Karat takes from the machine."""

load(":conda_library.bzl", "conda_library")
load(":gpu.bzl", "gpu_repository")
load(":machine.bzl", "machine_repository")
load(":probed_library.bzl", "probed_library")
load(":system_library.bzl", "system_library")

# buildifier: disable=unnamed-macro
def karat_workspace(toolchains = True):
    """Declares the repositories.

    Args:
      toolchains: whether to register Karat's C toolchains, which then build all of a workspace.
    """
    machine_repository(name = "karat_machine")
    gpu_repository(name = "karat_gpu")
    system_library(name = "glib", module = "glib-2.0", package = "libglib2.0-dev")
    system_library(name = "gtest", module = "gtest", package = "libgtest-dev")
    system_library(name = "jansson", module = "jansson", package = "libjansson-dev")
    system_library(name = "xxhash", module = "libxxhash", package = "libxxhash-dev")
    system_library(name = "opencl", module = "OpenCL", package = "ocl-icd-opencl-dev", optional = True)

    # For the adapters. Later releases of XNNPACK have another interface.
    probed_library(name = "random123", header = "Random123/philox.h", package = "librandom123-dev", probe = "philox4x32_R")
    probed_library(
        name = "xnnpack",
        header = "xnnpack.h",
        linkopts = ["-lXNNPACK"],
        package = "libxnnpack-dev",
        probe = "xnn_setup_max_pooling2d_nhwc_f16(0, 0, 0, 0, 0, 0, 0)",
    )
    conda_library(name = "onednn", library = "libdnnl.so.3")
    conda_library(name = "openblas", library = "libopenblas.so.0")
    if toolchains:
        native.register_toolchains("@karat_machine//:all")
