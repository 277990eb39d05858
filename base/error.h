#pragma once

#include <stdexcept>

namespace lockstep {

// Something that the user can put right: a bad file, recipe or argument, or a target that will
// not start. The message names the cause, and the command exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The work in hand was given up because the user or the clock said so.
class Stopped : public InputError {
 public:
  Stopped() : InputError("interrupted") {}
};

}  // namespace lockstep
