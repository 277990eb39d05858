"""Turns a port into a sharded Bazel test. See docs/porting.md."""

def lockstep_port_test(name, port = None, target = None, args = [], data = [], shard_count = 4, **kwargs):
    """Runs `lockstep check` as a test.

    Args:
      name: the test's name.
      port: a `cc_library` that defines `lockstep_get_port`.
      target: instead of `port`, anything that `--target` takes. It may use `$(rootpath)`.
      args: more arguments for `check`, one word each, such as `["--suite", "gate@1"]`.
      data: the files that `target` and `args` name.
      shard_count: how many parts Bazel may run side by side.
      **kwargs: other attributes of a test, such as `tags`.
    """
    if (port == None) == (target == None):
        fail("lockstep_port_test takes either `port` or `target`")
    if port:
        library = name + ".so"
        native.cc_binary(
            name = library,
            testonly = True,
            linkopts = ["-Wl,--undefined=lockstep_get_port"],
            linkshared = True,
            deps = [port],
        )
        target = "port:$(rootpath :%s)" % library
        data = data + [":" + library]
    program = Label(":lockstep")
    words = ["$(rootpath %s)" % program, "--target", target] + args
    native.sh_test(
        name = name,
        srcs = [Label(":run_shard.sh")],
        # Bazel splits arguments as a shell does.
        args = ["'%s'" % word.replace("'", "'\\''") for word in words],
        data = data + [program, Label(":share")],
        shard_count = shard_count,
        **kwargs
    )
