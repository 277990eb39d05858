"""clang-tidy as an aspect, so that Bazel caches its results file by file."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")

def _compile_flags(ctx, context, source):
    toolchain = ctx.toolchains["@bazel_tools//tools/cpp:toolchain_type"].cc
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    defines = [word for define in ctx.rule.attr.local_defines for word in ctx.tokenize(define)]
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = ctx.rule.attr.copts,
        include_directories = context.includes,
        quote_include_directories = context.quote_includes,
        system_include_directories = context.system_includes,
        preprocessor_defines = depset(defines, transitive = [context.defines]),
    )
    return cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = ACTION_NAMES.c_compile if source.extension == "c" else ACTION_NAMES.cpp_compile,
        variables = variables,
    )

def _check(ctx, context, source):
    stamp = ctx.actions.declare_file("{}.tidy/{}.ok".format(ctx.label.name, source.short_path))
    ctx.actions.run(
        executable = ctx.file._script,
        arguments = [stamp.path, source.path] + _compile_flags(ctx, context, source),
        inputs = depset([source, ctx.file._config], transitive = [context.headers]),
        outputs = [stamp],
        mnemonic = "ClangTidy",
        progress_message = "Linting " + source.short_path,
    )
    return stamp

def _clang_tidy(target, ctx):
    if ctx.rule.kind == "cross_binary":
        # Code for one processor alone is reached only through the binaries built for it.
        return [OutputGroupInfo(clang_tidy = ctx.rule.attr.binary[0][OutputGroupInfo].clang_tidy_cross)]
    if ctx.rule.kind not in ["cc_binary", "cc_library", "cc_test"]:
        return []
    private = getattr(ctx.rule.attr, "implementation_deps", [])
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in [target] + private],
    )
    sources = [file for file in ctx.rule.files.srcs if file.extension in ["c", "cc"]]
    if "tidy_each_file" in ctx.var:
        sources += getattr(ctx.rule.files, "textual_hdrs", [])
        sources = [file for file in sources if file.is_source and file.extension in ["c", "cc"]]
    stamps = [_check(ctx, context, source) for source in sources if "no-tidy" not in ctx.rule.attr.tags]
    below = [
        dep[OutputGroupInfo].clang_tidy_cross
        for dep in ctx.rule.attr.deps + private
        if OutputGroupInfo in dep and hasattr(dep[OutputGroupInfo], "clang_tidy_cross")
    ]
    return [OutputGroupInfo(
        clang_tidy = stamps,
        clang_tidy_cross = depset(stamps if ctx.rule.attr.target_compatible_with else [], transitive = below),
    )]

clang_tidy = aspect(
    implementation = _clang_tidy,
    attr_aspects = ["binary", "deps", "implementation_deps"],
    attrs = {
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_script": attr.label(default = ":clang_tidy.sh", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = ["@bazel_tools//tools/cpp:toolchain_type"],
)
