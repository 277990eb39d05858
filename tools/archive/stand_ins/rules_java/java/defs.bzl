"""Bazel 6 loads this to describe the machine's Java, which the example does not use."""

def java_runtime(**kwargs):
    native.java_runtime(**kwargs)  # buildifier: disable=native-java-runtime

def java_import(**kwargs):
    native.java_import(**kwargs)  # buildifier: disable=native-java-import
