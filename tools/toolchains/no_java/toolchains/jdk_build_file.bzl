"""What Bazel's implicit WORKSPACE loads. Karat has no Java, so this is empty."""

JDK_BUILD_TEMPLATE = ""
