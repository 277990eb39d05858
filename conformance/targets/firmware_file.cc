#include "conformance/targets/firmware_file.h"

#include <fmt/core.h>
#include <wordexp.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/staged_folder.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/targets/emulators.h"
#include "conformance/targets/vector_lengths.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr double kToolSeconds = 1800;
constexpr char kClang[] = "clang-19";
constexpr size_t kHashLetters = 64;

void Append(Words& words, std::string_view list) {
  for (const std::string_view word : Split(list, " ")) words.emplace_back(word);
}

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Words ShellWords(const std::string& text) {
  wordexp_t words = {};
  if (wordexp(text.c_str(), &words, WRDE_NOCMD) != 0)
    throw InputError("--cflags is not a list of words, as a shell would read it: " + text);
  Words result(words.we_wordv, words.we_wordv + words.we_wordc);
  wordfree(&words);
  return result;
}

// A flag that takes the next word, as `-L FOLDER` does, keeps it or goes with it.
Words StartingWith(const Words& flags, std::initializer_list<std::string_view> starts) {
  Words chosen;
  for (size_t at = 0; at < flags.size(); ++at) {
    std::string flag = flags[at];
    const bool for_clang_alone = flag == "-mllvm";
    if ((for_clang_alone || flag == "-L" || flag == "-l") && at + 1 < flags.size())
      flag += flags[++at];
    const auto starts_it = [&](std::string_view start) { return flag.starts_with(start); };
    if (!for_clang_alone && std::ranges::any_of(starts, starts_it)) chosen.push_back(flag);
  }
  return chosen;
}

// Tools of another origin serve too, if they work.
void InstallUnless(const Words& works, std::string_view packages, const std::string& share) try {
  OutputOf("", {works}, kToolSeconds);
} catch (const InputError&) {
  Say(fmt::format("lockstep: installing {}; this happens once", packages));
  Words command = {"bash", "-c", R"(source "$0" && install_packages "$@")",
                   share + "/adapters/packages.sh"};
  Append(command, packages);
  OutputOf("the installation", {command}, kToolSeconds);
}

// Nothing if GCC refuses the flags.
std::optional<std::string> AskGcc(const Words& command) try {
  return OutputOf("", {command}, kToolSeconds);
} catch (const InputError&) {
  return std::nullopt;
}

// The user's replace the board's, since of two GCC takes one for the code and one for the library.
Words MachineFlags(const Board& board, const Words& gcc, const Words& given) {
  const auto key = [](std::string_view flag) {
    return flag.starts_with("-mcpu=") ? "-march" : flag.substr(0, flag.find('='));
  };
  Words flags;
  Append(flags, board.flags);
  std::erase_if(
      flags, [&](const std::string& own) { return std::ranges::count(given, key(own), key) > 0; });
  // The user's processor may have no registers for floats.
  if (std::ranges::count(flags, "-mfloat-abi=hard") > 0 && !given.empty() &&
      !AskGcc(gcc + flags + given + Words{"-E", "-xc", "/dev/null"}) &&
      AskGcc(gcc + given + Words{"-E", "-xc", "/dev/null"}))
    std::erase(flags, "-mfloat-abi=hard");
  return flags + given;
}

// GCC has no RISC-V library for most sets of extensions, and would take its 64-bit one.
Words LinkedMachine(const Words& gcc, const Words& machine) {
  const Words abis = StartingWith(machine, {"-mabi=ilp32"});
  if (abis.empty() ||
      AskGcc(gcc + machine + Words{"-print-multi-directory"}).value_or(".")[0] != '.')
    return machine;
  const char floats = abis.back().back();
  return {floats == 'd'   ? "-march=rv32imafdc"
          : floats == 'f' ? "-march=rv32imafc"
                          : "-march=rv32imac",
          abis.back()};
}

std::string NoteOf(const Board& board, bool on_uart) {
  return fmt::format("lockstep runner on {} by {}: ", board.name, on_uart ? "UART" : "semihosting");
}

// Ours, but for those that the user has replaced.
Words OwnSources(const Board& board, const Words& given, const fs::path& folder) {
  Words sources = {folder / "boards/start.c", folder / "boards" / board.name / "board.c"};
  for (const char* name : {"runner/lockstep_case.c", "runner/lockstep_link.c",
                           "runner/lockstep_memory.c", "boards/lockstep_main.c"}) {
    const auto replaces = [&](const fs::path& source) {
      return source.filename() == fs::path(name).filename();
    };
    if (std::ranges::none_of(given, replaces)) sources.push_back(folder / name);
  }
  return sources;
}

}  // namespace

const Board& BoardNamed(const std::string& name) try {
  std::vector<std::string_view> names;
  for (const Board& board : kBoards) names.push_back(board.name);
  return kBoards[Choose(Folded(name), names)];
} catch (const InputError& error) {
  throw InputError(fmt::format("the board {}", error.what()));
}

Firmware BuildFirmware(const Board& board, const FirmwareRequest& request,
                       const std::string& share) {
  const Toolchain& tools = board.toolchain;
  const Words flags = ShellWords(request.flags);
  for (const std::string& source : request.sources) MappedFile(source, kMaxFileBytes);  // is there
  const Words gcc = {fmt::format("{}-gcc", tools.triple), "--specs=picolibc.specs"};
  InstallUnless(gcc + Words{"-E", "-xc", "/dev/null"}, tools.packages, share);
  if (request.with_clang) InstallUnless({kClang, "--version"}, kClang, share);
  InstallEmulator(board, share);

  const Words machine = MachineFlags(board, gcc, StartingWith(flags, {"-m"}));
  const fs::path folder = share + "/firmware";
  Words compile = gcc;
  if (request.with_clang) {
    compile = {kClang, "-ftls-model=local-exec", "-nostdlibinc", "-isystem",
               fmt::format("/usr/lib/picolibc/{}/include", tools.triple)};
    Append(compile, tools.clang_flags);
  }
  compile = compile + machine + Words{"-c", "-O2", "-g", "-ffunction-sections", "-fdata-sections"};
  const Words for_all = {fmt::format("-DLOCKSTEP_BOARD=\"{}\"", board.name),
                         "-I",
                         share + "/include",
                         "-I",
                         folder / "runner",
                         "-I",
                         folder / "boards"};
  const std::string note = NoteOf(board, request.baud > 0), blank(kHashLetters, '0');
  const Words own_flags = {fmt::format("-DLOCKSTEP_NOTE=\"{}{}\"", note, blank),
                           fmt::format("-DLOCKSTEP_ARENA={}", request.arena_bytes),
                           fmt::format("-DLOCKSTEP_BAUD={}", request.baud),
                           "-ffile-prefix-map=" + share + "=lockstep"};

  // Never committed, so it goes again.
  const StagedFolder work(fs::temp_directory_path() / "lockstep-firmware",
                          [](const std::string&) { return ""; });
  Words objects;
  const auto add = [&](const std::string& source, const Words& its_flags) {
    const fs::path extension = fs::path(source).extension();
    const std::string file = source.starts_with('-') ? "./" + source : source;
    if (extension == ".a" || extension == ".o") return objects.push_back(file);
    objects.push_back(work.PathOf(fmt::format("{}.o", objects.size())));
    OutputOf(fmt::format("cannot compile {}: the compiler", Printable(source)),
             {compile + its_flags + for_all + Words{file, "-o", objects.back()}}, kToolSeconds);
  };
  for (const std::string& source : OwnSources(board, request.sources, folder))
    add(source, own_flags);
  for (const std::string& source : request.sources) add(source, flags);
  OutputOf(
      "cannot link the firmware: the linker",
      {gcc + LinkedMachine(gcc, machine) + objects + StartingWith(flags, {"-L", "-l", "-Wl,"}) +
       Words{fmt::format("-Wl,--defsym=board_stack_size={}", request.stack_bytes), "-L",
             folder / "boards", "-T", folder / "boards" / board.name / "memory.ld",
             "-Wl,--wrap=__libc_init_array", "-Wl,-z,noexecstack", "-lm", "-o",
             work.PathOf("firmware.elf")}},
      kToolSeconds);

  Firmware firmware = {ReadFile(work.PathOf("firmware.elf"), kMaxFileBytes)};
  if (const auto place = std::ranges::search(firmware.file, note + blank); !place.empty()) {
    firmware.build_id = Sha256(firmware.file);
    std::ranges::copy(firmware.build_id, place.end() - kHashLetters);
  }
  return firmware;
}

void InstallEmulator(const Board& board, const std::string& share) {
  InstallUnless({std::string(board.toolchain.emulator), "--version"},
                board.toolchain.emulator_package, share);
}

// With -icount, the board's clock counts instructions.
CommandLine Emulation(const Board& board, const std::string& file, bool on_uart, int vector_bits) {
  Words words = {std::string(board.toolchain.emulator)};
  Append(words, board.machine);
  if (board.has_scalable_vectors)
    words = words + Words{"-cpu", "rv32" + RiscVVectorUnit(std::max(vector_bits, kShortestVector))};
  Append(words, "-display none -monitor none -nic none -icount shift=0 -semihosting -serial");
  return {words + Words{on_uart ? "stdio" : "none", "-kernel", file}};
}

FirmwareFile::FirmwareFile(const std::string& file) : path(file) {
  const MappedFile mapped(file, kMaxFileBytes);
  for (const Board& candidate : kBoards) {
    for (const bool uart : {false, true}) {
      if (std::ranges::search(mapped.bytes(), NoteOf(candidate, uart)).empty()) continue;
      board = &candidate;
      on_uart = uart;
      return;
    }
  }
  throw InputError(file +
                   " is no runner that `lockstep firmware` has built. For your own, start "
                   "its simulator with exec:COMMAND (see docs/devices.md).");
}

std::string FirmwareFile::Locate(uint32_t pc) const try {
  const std::string lines =
      OutputOf("",
               {{fmt::format("{}-addr2line", board->toolchain.triple), "--functions", "--basenames",
                 "--exe=" + path, fmt::format("{:#x}", pc)}},
               kToolSeconds);
  const std::vector<std::string_view> words = Split(lines, kWhitespace);
  return words.size() < 2 || words[0] == "??" ? "" : fmt::format("{}, {}", words[0], words[1]);
} catch (const InputError&) {
  return "";  // a firmware may be checked where it was not built
}

}  // namespace lockstep
