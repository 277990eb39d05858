"""Bazel 9 loads this to define its own test tools, none of which the example runs."""

def sh_binary(name, srcs, **_kwargs):
    native.filegroup(name = name, srcs = srcs)
