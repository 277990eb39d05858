"""The table of instruction sets. Libraries, workers, targets, tests and benchmarks loop over it."""

_EMULATORS = {"aarch64": "qemu-aarch64", "armv7": "qemu-arm", "x86_64": "qemu-x86_64"}
_TRIPLES = {"aarch64": "aarch64-linux-gnu", "armv7": "arm-linux-gnueabihf"}

# An in-order core can do arithmetic between two loads, but not during the load of a pair.
_SINGLE_LOADS = ["-Xclang", "-target-feature", "-Xclang", "+disable-ldp"]

def _row(name, cpu, chip, header, vector_bytes, flags, needs, emulated_cpu, profile = None, summary = None):
    """Describes one instruction set.

    Args:
      name: of the target, its worker and its port.
      cpu: a processor in `@platforms//cpu`.
      chip: what reports and certificates say that the kernels are for.
      header: the file of intrinsics.
      vector_bytes: the size of a vector register.
      flags: the compiler flags that enable the instructions.
      needs: the same as features: `__builtin_cpu_supports` names on x86-64, `HWCAP` bits on ARM.
      emulated_cpu: qemu's `-cpu`. On a weak one, an instruction that `needs` leaves out traps.
      profile: the arithmetic that the kernels follow, if it is not LiteRT's.
      summary: replaces `chip` in `lockstep targets`.
    """
    return struct(
        name = name,
        id = name.replace("-", "_"),  # of its library and its C++ namespace
        cpu = cpu,
        on_host = cpu == "x86_64",
        chip = chip,
        header = header,
        vector_bytes = vector_bytes,
        flags = flags,
        needs = needs,
        emulator = _EMULATORS[cpu],
        emulated_cpu = emulated_cpu,
        launcher = "" if cpu == "x86_64" else "%s -cpu %s -L /usr/%s " % (_EMULATORS[cpu], emulated_cpu, _TRIPLES[cpu]),  # for tests
        profile = profile,
        summary = summary or chip,
    )

INSTRUCTION_SETS = [
    _row(
        name = "avx2",
        cpu = "x86_64",
        chip = "x86-64 with AVX2, FMA and F16C",
        summary = "x86-64 with AVX2 and FMA",
        header = "simd/avx2.h",
        vector_bytes = 32,
        flags = ["-mavx2", "-mfma", "-mf16c"],
        needs = ["avx2", "fma", "f16c"],
        emulated_cpu = "max",
    ),
    _row(
        name = "neon",
        cpu = "aarch64",
        chip = "AArch64 with NEON",
        summary = "AArch64",
        header = "simd/aarch64.h",
        vector_bytes = 16,
        flags = ["-march=armv8-a"] + _SINGLE_LOADS,
        needs = ["HWCAP_ASIMD"],
        emulated_cpu = "cortex-a53",
    ),
    _row(
        name = "neon-dot",
        cpu = "aarch64",
        chip = "AArch64 with NEON and dot product",
        summary = "AArch64 with dot product",
        header = "simd/aarch64.h",
        vector_bytes = 16,
        flags = ["-march=armv8.2-a+dotprod"] + _SINGLE_LOADS,
        needs = ["HWCAP_ASIMD", "HWCAP_ASIMDDP"],
        emulated_cpu = "cortex-a76",
    ),
    _row(
        name = "armv7",
        cpu = "armv7",
        chip = "ARMv7-A with NEON and VFPv4",
        summary = "ARMv7 with NEON",
        header = "simd/armv7.h",
        vector_bytes = 16,
        flags = ["-mfpu=neon-vfpv4"],
        needs = ["HWCAP_ARM_NEON", "HWCAP_ARM_VFPv4"],
        emulated_cpu = "cortex-a7",
        profile = "armv7",
    ),
]

SETS_BY_CPU = {cpu: [isa for isa in INSTRUCTION_SETS if isa.cpu == cpu] for cpu in _EMULATORS}

# As seen from x86-64, where the project's own tests run.
HOST_SETS = [isa for isa in INSTRUCTION_SETS if isa.on_host]
CROSS_SETS = [isa for isa in INSTRUCTION_SETS if not isa.on_host]
