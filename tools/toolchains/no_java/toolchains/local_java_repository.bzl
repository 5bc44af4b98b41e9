"""What Bazel's implicit WORKSPACE calls. Karat has no Java, so this does nothing."""

def local_java_repository(**_kwargs):
    pass
