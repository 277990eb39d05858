// The keys that widen a bound. A coarser arithmetic shows in the plainest cases, and a bug that
// needs an option, a size or a special value does not. So only such cases may set them.
#pragma once

#include "conformance/judge/target_record.h"

namespace lockstep {

// The values that `activation_error` is tried at.
inline constexpr double kActivationErrors[] = {1e-6, 2e-6, 3e-6, 5e-6, 7e-6, 1e-5, 2e-5, 3e-5,
                                               5e-5, 7e-5, 1e-4, 2e-4, 3e-4, 5e-4, 7e-4, 1e-3,
                                               2e-3, 3e-3, 5e-3, 7e-3, 1e-2, 2e-2};

// Past this, an activation is another function: that of an 8-bit table, or five roundings.
inline double MostActivationError(const Profile& profile) {
  return std::max(5e-3, 5.2 * LimitsOf(profile.arithmetic.value_format).unit);
}

// Widens `profile` as far as the target's results on plain cases of that mode call for.
void MeasureCoarseness(Mode mode, const TargetRecord& record, Target& target, Profile& profile);

}  // namespace lockstep
