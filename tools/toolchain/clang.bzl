"""Clang toolchains, on the libraries of Debian's GCC packages."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path", "with_feature_set")

_LLVM = "/usr/lib/llvm-19"
_C = [ACTION_NAMES.c_compile]
_CXX = [ACTION_NAMES.cpp_compile]
_EXECUTABLE = [ACTION_NAMES.cpp_link_executable]
_LINK = _EXECUTABLE + [ACTION_NAMES.cpp_link_dynamic_library, ACTION_NAMES.cpp_link_nodeps_dynamic_library]

_COMPILE_FLAGS = [
    "-O2",
    "-Wall",
    "-Wextra",
    "-Wshadow",
    "-Werror",
    "-Wno-missing-field-initializers",
    # Recipes and the reference must give the same bits on processors with and without FMA.
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fsigned-char",
    "-ffunction-sections",
]

_SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]

def _flags(actions, flags, **kwargs):
    return flag_set(actions = actions, flag_groups = [flag_group(flags = flags)], **kwargs)

def _config(ctx):
    target = "--target=" + ctx.attr.triple
    defaults = [
        _flags(_C + _CXX, [target] + _COMPILE_FLAGS),
        _flags(_C, ["-std=c99", "-pedantic"]),
        _flags(_CXX, ["-std=c++20", "-isystem/usr/include/eigen3"]),
        _flags(_LINK, [target, "--driver-mode=g++", "-fuse-ld=lld", "-pthread", "-Wl,--gc-sections"]),
    ]
    sanitize = []
    if ctx.attr.cross:
        defaults.append(_flags(_EXECUTABLE, ["-static-libstdc++", "-static-libgcc"]))
    else:
        # As a plain flag, so that Bazel does not compile everything with and without it.
        defaults.append(_flags(_C + _CXX, ["-fPIC"]))

        # So that the wheel runs on systems with an older one. ASan has to intercept the shared one.
        unsanitized = [with_feature_set(not_features = ["sanitize"])]
        defaults.append(_flags(_EXECUTABLE, ["-static-libstdc++"], with_features = unsanitized))
        sanitize = [
            _flags(_C + _CXX, _SANITIZERS + ["-O1", "-gline-tables-only", "-fno-omit-frame-pointer"]),
            _flags(_LINK, _SANITIZERS),
        ]
    tools = {"ar": "llvm-ar", "cpp": "clang-cpp", "gcc": "clang", "ld": "ld.lld", "nm": "llvm-nm", "objdump": "llvm-objdump", "strip": "llvm-strip"}
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = ctx.attr.triple,
        compiler = "clang",
        target_cpu = ctx.attr.triple,
        target_libc = "glibc",
        target_system_name = ctx.attr.triple,
        cxx_builtin_include_directories = ["/usr"],
        tool_paths = [tool_path(name = name, path = _LLVM + "/bin/" + tool) for name, tool in tools.items()],
        features = [
            feature(name = "defaults", enabled = True, flag_sets = defaults),
            feature(name = "sanitize", flag_sets = sanitize),
            # A user's own worker runs with no libraries beside it. Those that we ship turn this off,
            # since they load libraries, or since glibc's licence asks for that.
            feature(name = "static_executable", enabled = ctx.attr.cross, flag_sets = [_flags(_EXECUTABLE, ["-static"])]),
        ],
    )

_clang_config = rule(
    implementation = _config,
    attrs = {"cross": attr.bool(), "triple": attr.string()},
    provides = [CcToolchainConfigInfo],
)

def clang_toolchain(name, triple, cross = False, cpu = None):
    """Defines the platform `name` and the toolchain that builds for it.

    Args:
      name: the platform's name.
      triple: clang's name for the platform.
      cross: whether its binaries run under an emulator or on another machine.
      cpu: a processor in `@platforms//cpu`, if `name` is none.
    """
    constraints = ["@platforms//cpu:" + (cpu or name), "@platforms//os:linux", Label(":worker" if cross else ":host")]
    native.platform(name = name, constraint_values = constraints, visibility = ["//visibility:public"])
    _clang_config(name = name + "_config", triple = triple, cross = cross)
    native.cc_toolchain(
        name = name + "_clang",
        all_files = ":no_files",
        compiler_files = ":no_files",
        dwp_files = ":no_files",
        linker_files = ":no_files",
        objcopy_files = ":no_files",
        strip_files = ":no_files",
        toolchain_config = name + "_config",
    )
    native.toolchain(
        name = name + "_toolchain",
        target_compatible_with = constraints,
        toolchain = name + "_clang",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )
