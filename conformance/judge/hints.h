// What a wrong value would be right under.
#pragma once

#include <functional>
#include <span>

#include "conformance/judge/profile.h"
#include "conformance/judge/verdict.h"

namespace lockstep {

// Fills in the failure's passing keys and, from `others`, its passing profiles. `narrow` lists the
// formats that hold all of the target's outputs, since wider outputs are not of that arithmetic.
void AddHints(Mode mode, const Profile& profile, std::span<const Profile> others,
              std::span<const FloatFormat> narrow,
              const std::function<bool(const Profile&)>& passes, Failure& failure);

}  // namespace lockstep
