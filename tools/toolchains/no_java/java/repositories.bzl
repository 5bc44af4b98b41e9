"""What Bazel's implicit WORKSPACE calls. Karat has no Java, so these do nothing."""

def rules_java_dependencies():
    pass

def rules_java_toolchains():
    pass
