#pragma once

namespace lockstep {

inline constexpr bool kUnderAsan = __has_feature(address_sanitizer);

}  // namespace lockstep
