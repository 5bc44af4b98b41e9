sh_binary(
    name = "study",
    srcs = ["//conformance/adapters:with_frameworks.sh"],
    data = glob(["*.py"]) + ["//tools:karat"],
    env = {
        "MODULE": "conformance.planted.formulas.study",
        "PYTHONPATH": "tools/python",
    },
)
