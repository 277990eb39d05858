// Building a port for one of our boards, and running the result. All throw InputError.
#pragma once

#include <string>
#include <vector>

#include "conformance/firmware/boards.h"
#include "conformance/targets/process.h"

namespace lockstep {

struct FirmwareRequest {
  std::vector<std::string> sources;  // or objects and archives
  std::string flags;                 // as in a shell
  bool with_clang = false;
  int arena_bytes = 0, stack_bytes = 0;
  int baud = 0;  // of the UART; 0 for semihosting
};

struct Firmware {
  Bytes file;
  std::string build_id;  // empty if one of the sources has replaced the runner's main
};

const Board& BoardNamed(const std::string& name);

// Both install Debian's packages if something is missing.
Firmware BuildFirmware(const Board& board, const FirmwareRequest& request,
                       const std::string& share);
void InstallEmulator(const Board& board, const std::string& share);

// Its streams are the line.
CommandLine Emulation(const Board& board, const std::string& file, bool on_uart,
                      int vector_bits = 0);

// What BuildFirmware has made.
struct FirmwareFile {
  explicit FirmwareFile(const std::string& file);

  CommandLine Emulation(int vector_bits) const {
    return lockstep::Emulation(*board, path, on_uart, vector_bits);
  }
  // The function and the line at an address, or nothing.
  std::string Locate(uint32_t pc) const;

  std::string path;
  const Board* board = nullptr;
  bool on_uart = false;
};

}  // namespace lockstep
