package(default_visibility = [
    "//conformance:__subpackages__",
    "//tools:__subpackages__",
])

cc_binary(
    name = "karat/libkarat.so",
    srcs = ["native.c"],
    linkshared = True,
    deps = [
        "//conformance:worker",
        "//reference",
    ],
)

# The package, for the karat command and for tests.
filegroup(
    name = "package",
    data = glob(["karat/**/*.py"]) + [
        "karat/libkarat.so",
        "karat/py.typed",
        "worker.py",
        "//conformance/adapters:by_name",
    ],
)

RESOURCES = [
    "worker.py",
    "//conformance:reference.port",
    "//conformance/adapters:by_name",
    "//reference:libkarat_reference.so",
    "//tools:resources",
]

# What a wheel has besides the package's source. Of the built-in ports, that is only `reference`.
genrule(
    name = "built_files",
    srcs = RESOURCES + [
        "karat/libkarat.so",
        "//tools:karat_core",
        "//tools/release:copy_libraries.sh",
    ],
    outs = ["built_files.tar"],
    cmd = """
        top=$$(mktemp -d)
        install -D $(location karat/libkarat.so) $$top/libkarat.so
        install -D $(location //tools:karat_core) $$top/_files/karat
        $(location //tools/release:copy_libraries.sh) $$top/_files/karat $$top/_files/lib
        for file in {}; do install -D $$file $$top/_files/karat.runfiles/karat/$${{file#bazel-out/*/bin/}}; done
        tar --create --file=$@ --directory=$$top --sort=name --mtime=2000-01-01 .
        rm -r $$top
    """.format(" ".join(["$(locations {})".format(each) for each in RESOURCES])),
)
