#pragma once

namespace lockstep {

inline constexpr char kVersion[] = "0.3.0";

}  // namespace lockstep
