# The commands, and good and bad ports, adapters and launchers, through the real command line.

load("//conformance/targets:port.bzl", "lockstep_worker")
load(":e2e_test.bzl", "e2e_test")

exports_files(["harness.sh"])

cc_library(
    name = "faulty_port",
    testonly = True,
    srcs = ["faulty_port.c"],
    deps = ["//tools/bazel:port_header"],
    alwayslink = True,
)

cc_binary(
    name = "faulty_port.so",
    testonly = True,
    linkshared = True,
    deps = [":faulty_port"],
)

cc_binary(
    name = "accelerator_port.so",
    testonly = True,
    srcs = ["accelerator_port.c"],
    linkshared = True,
    deps = ["//tools/bazel:port_header"],
)

cc_binary(
    name = "test_delegate.so",
    testonly = True,
    srcs = ["test_delegate.c"],
    linkshared = True,
)

# The runner, on the host.
[cc_binary(
    name = port + "_simulator",
    testonly = True,
    srcs = ["simulator.c"],
    deps = [
        "//conformance/firmware:runner",
        "//conformance/targets/built_in:%s_port" % port,
    ],
) for port in "reference avx2".split(" ")]

[lockstep_worker(
    name = "faulty_worker_" + cpu,
    testonly = True,
    cpu = cpu,
    port = ":faulty_port",
) for cpu in "aarch64 armv7 riscv64".split(" ")]

[e2e_test(
    name = name + "_test",
    sanitize = True,
) for name in "gate merge models reports usage".split(" ")]

[e2e_test(
    name = name,
    data = data,
) for name, data in {
    "adapters_test": ["faulty_adapter.py"],
    "archive_test": ["//tools/archive"],
    "bench_test": ["//tools/bench:float_add_port.so"],
    "builds_test": [
        ":faulty_port.so",
        ":faulty_worker_aarch64",
    ],
    "c_suite_test": [],
    "certify_test": [],
    "cmake_test": [
        "//:examples/cmake/CMakeLists.txt",
        "//examples/port:port.c",
        "//tools/archive",
    ],
    "delegates_test": [
        ":faulty_worker_aarch64",
        ":test_delegate.so",
    ],
    "evidence_test": glob(["testdata/**"]) + [":faulty_port.so"],
    "hidden_failures_test": [
        "faulty_adapter.py",
        "faulty_port.c",
        ":faulty_port.so",
        "//models:lockstep_port.h",
    ],
    "graph_faults_test": glob([
        "graph_faults/*.py",
        "testdata/*.tflite",
    ]),
    "graphs_test": glob([
        "testdata/*.npy",
        "testdata/*.tflite",
    ]) + [
        "make_graphs.py",
        ":test_delegate.so",
        "//conformance/folder:run_export.py",
    ],
    "lowered_test": glob(["graph_faults/*.py"]) + [
        ":test_delegate.so",
        "//conformance/folder:run_export.py",
    ],
    "model_input_test": glob(["testdata/*.tflite"]),
    "npu_test": glob(["test_npu*"]),
    "nothing_lost_test": [":faulty_port.so"],
    "saved_files_test": [],
    "ownership_test": [
        "faulty_port.c",
        ":faulty_port.so",
    ],
    "stale_reports_test": [":faulty_port.so"],
    "explain_test": [":accelerator_port.so"],
    "profiles_test": [":accelerator_port.so"],
    "export_test": ["//conformance/folder:run_export.py"],
    "follow_test": [
        "dispatching_port.c",
        "//examples/port:port.c",
        "//models:lockstep_port.h",
    ],
    "sanitizers_test": [
        "faulty_port.c",
        "//models:lockstep_port.h",
    ],
    "fuzz_test": [":faulty_port.so"],
    "ports_test": [
        ":faulty_port.so",
        ":faulty_worker_aarch64",
        ":faulty_worker_armv7",
        ":faulty_worker_riscv64",
    ],
    # Some faults leave their buffers on purpose, so only the library's sweep runs sanitized.
    "selftest_test": [],
    "ssh_test": [":faulty_worker_aarch64"],
    "trouble_test": [
        "faulty_adapter.py",
        "faulty_port.c",
        "simulator.c",
        ":faulty_port.so",
    ],
    "processors_test": [
        "faulty_port.c",
        "scalable_port.c",
        "//examples/port:port.c",
        "//models:lockstep_port.h",
    ],
    "wheel_test": [
        "scalable_port.c",
        "//tools/archive",
        "//tools/package:launcher.py",
        "//tools/package:wheel_file.py",
    ],
}.items()]

e2e_test(
    name = "runner_test",
    data = [
        "faulty_port.c",
        "simulator.c",
        ":avx2_simulator",
        ":reference_simulator",
        "//:examples/tutorial/lstm.c",
    ],
    sanitize = True,
)

_FIRMWARE_SOURCES = [
    "misbehaving_firmware.c",
    "scalable_port.c",
    "//:examples/helium/port.c",
    "//examples/port:port.c",
]

[e2e_test(
    name = board.replace("-", "_") + "_test",
    args = [board],
    data = _FIRMWARE_SOURCES,
    script = "board_test.sh",
    # helium_test runs on the M55 anyway, and the C library for RISC-V alone takes 1 GB.
    tags = [] if board == "mps2-an386" else ["slow"],
) for board in "mps2-an386 mps3-an547 riscv32-virt".split(" ")]

[e2e_test(
    name = name,
    data = _FIRMWARE_SOURCES + [
        "noisy_line.py",
        "simulator.c",
    ],
    tags = ["slow"] if name == "serial_test" else [],
) for name in "helium_test serial_test".split(" ")]

[e2e_test(
    name = name,
    data = data,
    tags = ["slow"],
) for name, data in {
    "html_test": ["html_test.js"],
    "lowered_faults_test": glob(["graph_faults/*.py"]),
    "large_runtimes_test": glob(["testdata/*.tflite"]),
    "slurm_test": [],
    "tflite_gate_test": ["test_delegate.c"],
}.items()]

[cc_binary(
    name = name,
    testonly = True,
    srcs = glob(["fast_paths/*"]),
    copts = copts,
    linkshared = True,
    deps = ["//reference"],
) for name, copts in {
    "fast_paths.so": [],
    "fast_paths_traced.so": ["-fsanitize-coverage=trace-pc,trace-cmp"],
}.items()]

e2e_test(
    name = "fast_paths_test",
    data = [
        "fast_paths.so",
        "fast_paths_traced.so",
    ],
    tags = ["slow"],
)

e2e_test(
    name = "peers_test",
    args = ["--peers"],
    script = "bench_test.sh",
    tags = ["slow"],
)

[e2e_test(
    name = profile.replace("-", "_") + "_test",
    args = [profile + " wide-row-last-column hard-sigmoid clip-never-read peephole-sees-stale-cell"],
    script = "hardware_test.sh",
    tags = ["slow"],
) for profile in "float16 float16-sums bfloat16 int8-one-step".split(" ")]

# These two need $LOCKSTEP_MODELS, so tools/test names them when their models are there.
e2e_test(
    name = "real_models_test",
    data = ["//conformance/judge/pins:pins_test"],
    sanitize = True,
    tags = ["manual"],
)

e2e_test(
    name = "field_models_test",
    data = glob(["graph_faults/*.py"]) + [
        "page_test.py",
        "//:docs/cmsis-nn.md",
        "//:examples/cmsis-nn/port.c",
        "//:examples/cmsis-nn/waivers.toml",
        "//examples/port:port.c",
        "//models:lockstep_port.h",
    ],
    tags = ["manual"],
)

[e2e_test(
    name = "certify_%s_test" % target.replace("-", "_"),
    args = [target + " " + texts],
    script = "certify_target_test.sh",
    tags = ["slow"],
) for target, texts in {
    "armv7": "'74 complete' EMULATED LOOSENED",
    "neon": "'74 complete' EMULATED",
    "litert-xnnpack": "'41 of 41 modes' 'XNNPACK ('",
    "tflite-micro": "SCOPE !peephole WAIVER 'WITH WAIVERS'",
}.items()]

[e2e_test(
    name = target.replace("-", "_") + "_test",
    args = [target + " " + waivers_and_shard],
    script = "runtime_test.sh",
    tags = [] if target == "litert" else ["slow"],
) for target, waivers_and_shard in {
    "litert": "litert.toml 1/10",
    "litert-arm64": "litert.toml 4/20",
    "litert-gpu": "litert-gpu.toml 1/10",
    "litert-ref": "litert.toml 2/10",
    "litert-xnnpack": "litert.toml 3/10",
    "onert": "onert.toml 1/24",
    "tflite-micro": "micro.toml 1/1",
    "tvm": "tvm.toml 1/60",
}.items()]

[e2e_test(
    name = name,
    args = [page],
    data = [
        "//:" + page,
        "//:examples/cmake/CMakeLists.txt",
        "//:examples/cmake/port.c",
        "//:examples/helium/port.c",
        "//:examples/tutorial/lstm.c",
        "//examples/port:port.c",
        "//models:lockstep_port.h",
    ],
    script = "page_test.py",
    tags = tags,
) for name, page, tags in [
    (
        "readme_test",
        "README.md",
        ["slow"],
    ),  # the whole gate, under emulation
    ("ci_page_test", "docs/ci.md", []),
    (
        "devices_page_test",
        "docs/devices.md",
        ["slow"],
    ),
    ("failures_page_test", "docs/failures.md", []),
    ("judging_page_test", "docs/judging.md", []),
    ("models_page_test", "docs/models.md", []),
    ("start_page_test", "docs/start.md", []),
    ("targets_page_test", "docs/targets.md", []),
]]
