// The catalogue of bugs that can be planted in a kernel. See docs/results.md.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/float_format.h"
#include "faults/mode_set.h"
#include "models/ops/mode.h"

namespace lockstep::faults {

enum class Origin : uint8_t {
  kReal,        // restated from another project's public bug
  kSubtle,      // ours, with a narrow trigger
  kConforming,  // no bug: a right kernel, which must raise no alarm
};
inline constexpr std::string_view kOriginNames[] = {"real", "subtle", "conforming"};

struct Fault {
  std::string_view name;
  ModeSet modes;  // in the others the kernel is right
  std::string_view summary;
  bool may_crash = false;  // it leaves its buffers, so it needs a worker of its own
  Origin origin = Origin::kSubtle;
  bool on_threads = false;  // it shows only when two instances run at once

  bool conforms() const { return origin == Origin::kConforming; }
};

// The first is "none", the kernels with nothing planted.
std::span<const Fault> Catalogue();

// In any letter case. Throws InputError.
const Fault& FindFault(std::string_view name);

// What the kernels compute in. Each is named after the profile that they are right under.
struct Hardware {
  std::string_view profile;
  FloatFormat values = FloatFormat::kFloat32, sums = FloatFormat::kFloat32;
  bool exact_integers = false;  // the true sigmoid and tanh, and one rounding in ADD
  bool is_micro = false;        // tflite-micro's LSTM, FULLY_CONNECTED and int16 ADD
};
inline constexpr Hardware kHardware[] = {
    {"litert"},
    {"float16", FloatFormat::kFloat16},
    {"float16-sums", FloatFormat::kFloat16, FloatFormat::kFloat16},
    {"bfloat16", FloatFormat::kBfloat16},
    {.profile = "int8-one-step", .exact_integers = true},
    {.profile = "micro", .is_micro = true}};

// tflite-micro's 8-bit LSTM is the code of its 16x8 one, and so can have that one's faults.
inline bool IsPlantable(const Fault& fault, Mode mode, const Hardware& hardware) {
  return fault.modes.Has(mode) ||
         (hardware.is_micro && mode == LOCKSTEP_LSTM_INT8 && fault.modes.Has(LOCKSTEP_LSTM_16X8));
}

inline constexpr size_t kMaxPlanted = 3;

// The kernels of this folder with entries of the catalogue planted.
struct Planted {
  // From what follows "fault:" in a target, such as "add-ties-up+cell-wraps+hidden+float16".
  // Throws InputError.
  static Planted Parse(std::string_view text);
  std::string Text() const;
  std::string TargetName() const { return "fault:" + Text(); }

  std::vector<const Fault*> faults;
  bool hidden_state = false;  // it can be neither read nor set
  const Hardware* hardware = kHardware;

  bool operator==(const Planted&) const = default;
};

lockstep_port PlantedPort(const Planted& planted);
inline lockstep_port PlantedPort(const Fault& fault) { return PlantedPort(Planted{{&fault}}); }

// Makes a running fault worker plant something else: a text for Planted::Parse.
inline constexpr char kPlantedSetting[] = "planted";

}  // namespace lockstep::faults
