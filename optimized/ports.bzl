"""Writes the table of instruction sets as C++, for ports.h."""

load(":instruction_sets.bzl", "INSTRUCTION_SETS", "SETS_BY_CPU")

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

_HOST = """#ifdef {macro}
namespace host = {first};
inline constexpr NamedPort kHostPorts[] = {{{ports}}};
#endif
"""

def _macro(cpu):
    return "__arm__" if cpu == "armv7" else "__%s__" % cpu

def _test(feature):
    if feature.startswith("HWCAP"):
        return "(getauxval(AT_%s) & %s)" % (feature.split("_")[0], feature)
    return '__builtin_cpu_supports("%s")' % feature

def _row(isa):
    flags = " ".join(["-O2"] + isa.flags)
    texts = [isa.name, isa.chip, isa.summary, flags, isa.profile, isa.emulator, isa.emulated_cpu]
    return _ROW.format(
        id = isa.id,
        macro = _macro(isa.cpu),
        test = " && ".join([_test(feature) for feature in isa.needs]),
        texts = ", ".join(['"%s"' % text if text else "nullptr" for text in texts]),
    )

def _host(cpu, sets):
    ports = ['{"%s", %s::Port}' % (isa.name, isa.id) for isa in sets]
    return _HOST.format(macro = _macro(cpu), first = sets[0].id, ports = ", ".join(ports))

def ports_table(name, out):
    lines = [_row(isa) for isa in INSTRUCTION_SETS] + [
        "inline constexpr InstructionSet kInstructionSets[] = {%s};" %
        ", ".join([isa.id + "::kInstructionSet" for isa in INSTRUCTION_SETS]),
    ] + [_host(cpu, sets) for cpu, sets in SETS_BY_CPU.items()]
    native.genrule(name = name, outs = [out], cmd = "cat >$@ <<'END'\n%s\nEND" % "\n".join(lines))
