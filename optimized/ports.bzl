"""Writes the table of instruction sets as C++, for ports.h."""

load(":instruction_sets.bzl", "HOST_SETS", "INSTRUCTION_SETS")

_ROW = """namespace {id} {{
inline bool RunsHere() {{
#ifdef {macro}
  return {test};
#else
  return false;
#endif
}}
inline constexpr InstructionSet kInstructionSet = {{{texts}, RunsHere}};
const lockstep_port* Port();
}}
"""

def _test(feature):
    if feature.startswith("HWCAP"):
        return "(getauxval(AT_%s) & %s)" % (feature.split("_")[0], feature)
    return '__builtin_cpu_supports("%s")' % feature

def _row(isa):
    flags = " ".join(["-O2"] + isa.flags)
    texts = [isa.name, isa.chip, isa.summary, flags, isa.profile, isa.emulator, isa.emulated_cpu]
    return _ROW.format(
        id = isa.id,
        macro = "__arm__" if isa.cpu == "armv7" else "__%s__" % isa.cpu,
        test = " && ".join([_test(feature) for feature in isa.needs]),
        texts = ", ".join(['"%s"' % text if text else "nullptr" for text in texts]),
    )

def ports_table(name, out):
    lines = [_row(isa) for isa in INSTRUCTION_SETS] + [
        "inline constexpr InstructionSet kInstructionSets[] = {%s};" %
        ", ".join([isa.id + "::kInstructionSet" for isa in INSTRUCTION_SETS]),
        "inline constexpr NamedPort kHostPorts[] = {%s};" %
        ", ".join(['{"%s", %s::Port}' % (isa.name, isa.id) for isa in HOST_SETS]),
    ]
    native.genrule(name = name, outs = [out], cmd = "cat >$@ <<'END'\n%s\nEND" % "\n".join(lines))
