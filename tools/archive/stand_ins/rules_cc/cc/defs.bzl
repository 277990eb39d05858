"""Bazel 9 needs a rules_cc that Debian lacks. A plain call of the compiler does for the example."""

def cc_library(name, srcs = [], hdrs = [], deps = [], **_kwargs):
    native.filegroup(name = name, srcs = srcs + hdrs + deps)

def cc_binary(name, deps, **_kwargs):
    command = "set -- $(SRCS); cc -O2 -shared -fPIC -I $${2%/*} $$1 -lm -o $@"
    native.genrule(name = name + "_link", srcs = deps, outs = [name], cmd = command)
