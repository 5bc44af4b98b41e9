workspace(name = "karat")

load("//tools/toolchains:workspace.bzl", "karat_workspace")

karat_workspace()
