cc_binary(
    name = "fuzzer",
    testonly = True,
    srcs = [
        "differential.cc",
        "fuzzers.h",
        "main.cc",
        "parsers.cc",
        "runner.cc",
    ],
    # For clang-tidy, whose version has no libFuzzer header of its own here.
    copts = ["-idirafter/usr/lib/llvm-19/lib/clang/19/include"],
    linkopts = ["-fsanitize=fuzzer"],
    deps = [
        "//conformance/firmware",
        "//models/graph",
        "//optimized:avx2",
    ],
)

[sh_test(
    name = name,
    srcs = ["run.sh"],
    args = [
        "$(rootpath :fuzzer)",
        name,
        "-runs=%d" % runs,
    ],
    data = [":fuzzer"],
    # Only that configuration has the coverage that libFuzzer steers by.
    tags = ["sanitize-only"],
) for name, runs in {
    "answer": 10000,
    "differential": 1000,
    "message": 20000,
    "model": 10000,
    "npy": 30000,
    "recipe": 20000,
    "runner": 20000,
}.items()]
