// `firmware`: a port and the runner, built for a board.
#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/targets/firmware_file.h"
#include "tools/cli/command.h"
#include "tools/cli/delivery.h"

namespace lockstep {
namespace {

constexpr int kMostArenaKib = 3072, kMostStackKib = 256;  // each board has 4 MiB

class FirmwareCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    std::vector<std::string_view> boards;
    for (const Board& board : kBoards) boards.push_back(board.name);
    return {{"SOURCE", &request_.sources, "", "The port's sources, objects and archives", true},
            {"--board", &board_, "BOARD", Join(boards, ", "), true},
            OutputFlag("--out", &out_, "The firmware to write, as ELF", Product::kFirmware, true),
            {"--cflags", &request_.flags, "FLAGS", "For the compiler, such as '-Iinclude -O3'"},
            {"--compiler", &compiler_, "gcc|clang", "The compiler (default: gcc)"},
            {"--arena", &arena_kib_, "KIB", "The memory for a case (default: 64)"},
            {"--stack", &stack_kib_, "KIB", "The size of the stack (default: 16)"},
            {"--uart", &request_.baud, "BAUD",
             "Talk over the UART, for serial:, and not by semihosting"}};
  }

  int Run(const Environment& environment) override {
    const Board& board = BoardNamed(board_);
    CheckFlags();
    request_.with_clang = Folded(compiler_) == "clang";
    request_.arena_bytes = arena_kib_ * 1024;
    request_.stack_bytes = stack_kib_ * 1024;
    const Firmware firmware = BuildFirmware(board, request_, environment.share);
    const auto file = [&] { return std::string(firmware.file.begin(), firmware.file.end()); };
    return Deliver(kExitOk, {{out_, file, Product::kFirmware}},
                   HowToRun(board, firmware, environment.program));
  }

 private:
  std::string HowToRun(const Board& board, const Firmware& firmware,
                       const std::string& program) const {
    if (!firmware.build_id.empty()) {
      return fmt::format("Wrote {}, with the build id {}. Check it with:\n  {} check --target {}\n",
                         Printable(out_), firmware.build_id, ShellQuote(program),
                         ShellQuote("firmware:" + out_));
    }
    std::vector<std::string> words = Emulation(board, out_, request_.baud > 0).arguments;
    for (std::string& word : words) word = ShellQuote(word);
    return fmt::format("Wrote {}, with a main of its own. Run it with:\n  {}\n", Printable(out_),
                       Join(words, " "));
  }

  void CheckFlags() const {
    if (Folded(compiler_) != "gcc" && Folded(compiler_) != "clang")
      throw InputError("--compiler must be gcc or clang, not " + compiler_);
    if (arena_kib_ < 2 || arena_kib_ > kMostArenaKib)
      throw InputError(fmt::format("--arena is in KiB, from 2 to {}", kMostArenaKib));
    if (stack_kib_ < 2 || stack_kib_ > kMostStackKib)
      throw InputError(fmt::format("--stack is in KiB, from 2 to {}", kMostStackKib));
  }

  FirmwareRequest request_;
  std::string board_, out_, compiler_ = "gcc";
  int arena_kib_ = 64, stack_kib_ = 16;
};

}  // namespace

std::unique_ptr<Command> MakeFirmwareCommand() { return std::make_unique<FirmwareCommand>(); }

}  // namespace lockstep
