#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "base/error.h"

namespace lockstep {

// Whether the action throws an InputError whose message holds `cause`.
inline testing::AssertionResult Refuses(const std::function<void()>& action,
                                        std::string_view cause) {
  try {
    action();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find(cause) != cause.npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "'" << cause << "' is not in: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown for '" << cause << "'";
}

}  // namespace lockstep
