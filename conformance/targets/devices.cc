#include "conformance/targets/devices.h"

#include <fmt/core.h>

#include <mutex>
#include <optional>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "conformance/firmware/device_target.h"
#include "conformance/targets/firmware_file.h"
#include "conformance/targets/protocol/processor.h"
#include "conformance/targets/serial_line.h"
#include "conformance/targets/vector_lengths.h"

namespace lockstep {
namespace {

class SimulatorLine : public Line {
 public:
  explicit SimulatorLine(CommandLine command) : command_(std::move(command)), process_(command_) {}

  State Transfer(std::span<const uint8_t>& output, Bytes& input, double seconds) override {
    return process_->Pump(output, input, After(seconds)) == Process::Event::kClosed ? State::kGone
                                                                                    : State::kOpen;
  }

  bool Reset() override {
    process_.emplace(command_);
    return true;
  }

  std::string HowItEnded() override {
    const std::string ending = process_->Finish(After(1)), errors = process_->TakeErrors();
    if (WasEndedFromOutside(ending))
      throw InputError(fmt::format("the simulator {}, which is no fault of the kernel", ending));
    return fmt::format("the simulator {}{}{}", ending.empty() ? "exited with status 0" : ending,
                       errors.empty() ? "" : "\n", errors);
  }

 private:
  const CommandLine command_;
  std::optional<Process> process_;
};

// One job's turn at a board.
class SharedTarget : public Target {
 public:
  struct Board {
    std::mutex mutex;
    std::unique_ptr<Target> target;
  };

  explicit SharedTarget(std::shared_ptr<Board> board) : board_(std::move(board)) {}

  const TargetInfo& info() const override { return board_->target->info(); }

  Outcome Run(const Case& test) override {
    const std::scoped_lock lock(board_->mutex);
    if (std::exchange(restart_, false)) board_->target->Restart();
    board_->target->settings = settings;
    return board_->target->Run(test);
  }

  void Restart() override { restart_ = true; }

 private:
  const std::shared_ptr<Board> board_;
  bool restart_ = false;
};

DeviceOptions OptionsOf(const std::string& name, const TargetOptions& options) {
  return {name, options.timeout_seconds, options.stop};
}

}  // namespace

std::unique_ptr<Target> OpenFirmware(const std::string& name, const std::string& file,
                                     const TargetOptions& options) {
  const FirmwareFile firmware(file);
  DeviceOptions device = OptionsOf(name, options);
  device.emulated = true;
  device.identity = {{"sha256", Sha256OfFile(file)},
                     {"cpu", std::string(firmware.board->toolchain.emulator)}};
  if (options.vector_bits > 0 && !firmware.board->has_scalable_vectors)
    throw TakesNoVectorBits(name);
  if (const std::string_view kind = ScalableVectorsIn(file); !kind.empty())
    device.identity[kScalableKey] = kind;
  device.locate = [firmware](uint32_t pc) { return firmware.Locate(pc); };
  InstallEmulator(*firmware.board, options.share);
  return ConnectDevice(std::make_unique<SimulatorLine>(firmware.Emulation(options.vector_bits)),
                       std::move(device));
}

std::unique_ptr<Target> OpenSerial(const std::string& name, const std::string& port,
                                   const TargetOptions& options) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<SharedTarget::Board>> boards;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<SharedTarget::Board> board = boards[name].lock();
  if (!board) {
    boards[name] = board = std::make_shared<SharedTarget::Board>();
    board->target =
        ConnectDevice(OpenSerialLine(port, options.reset_command), OptionsOf(name, options));
  }
  return std::make_unique<SharedTarget>(board);
}

std::unique_ptr<Target> OpenSimulator(const std::string& name, const Launch& launch,
                                      const TargetOptions& options) {
  DeviceOptions device = OptionsOf(name, options);
  device.emulated = true;
  device.identity = launch.identity;
  return ConnectDevice(std::make_unique<SimulatorLine>(launch.command), std::move(device));
}

}  // namespace lockstep
