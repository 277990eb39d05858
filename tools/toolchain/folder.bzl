"""A folder is one library, so Bazel refuses two folders that include each other."""

def _joined_source(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".cc")
    ctx.actions.write(output, "".join(['#include "%s"\n' % source.path for source in ctx.files.srcs]))
    return DefaultInfo(files = depset([output]))

joined_source = rule(
    doc = "Includes all the sources, since most of each one's compile time goes to the same headers.",
    implementation = _joined_source,
    attrs = {"srcs": attr.label_list(allow_files = [".cc"])},
)

def cc_folder(deps = [], apart = [], generated = [], test_deps = [], test_data = [], test_tags = {}, **kwargs):
    """Makes a library with the folder's name from its C++ files, and a test from each `*_test.cc`.

    The files are compiled as one, so the names in their unnamed namespaces must differ.

    Args:
      deps: the folders and libraries that it uses.
      apart: patterns for the files that other rules take.
      generated: headers that rules of this folder make.
      test_deps: what the tests use besides.
      test_data: the files that the tests read.
      test_tags: by the test's name.
      **kwargs: other attributes of the library.
    """
    name = native.package_name().split("/")[-1]
    sources = native.glob(["*.cc"], exclude = apart + ["*_test.cc"])
    joined_source(name = name + "_joined", srcs = sources)
    native.cc_library(
        name = name,
        srcs = [name + "_joined"],
        hdrs = native.glob(["*.h"], exclude = apart) + generated,
        textual_hdrs = sources,
        deps = deps,
        **kwargs
    )
    for source in native.glob(["*_test.cc"], exclude = apart, allow_empty = True):
        test = source.removesuffix(".cc")
        native.cc_test(
            name = test,
            srcs = [source],
            data = test_data,
            tags = test_tags.get(test, []),
            timeout = "eternal" if "slow" in test_tags.get(test, []) else None,
            deps = [name, Label("//tools/third_party:gtest")] + test_deps,
        )
