exports_files([
    ".bazelversion",
    "pyproject.toml",
])
