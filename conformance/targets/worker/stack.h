// What a port finds on the stack, for a variable that it never sets or takes to be aligned.
#pragma once

#include <alloca.h>

#include <cstddef>
#include <cstdint>

namespace lockstep {

// Below the caller's frame.
void FillStack(size_t depth, uint32_t word);

class Stack {
 public:
  // The passes differ in their garbage alone.
  Stack(int32_t seed, int pass);

  // Nothing runs between the garbage and the call, since it would tidy the top of the stack.
  [[gnu::noinline]] auto Run(auto call) const {
    void* const lowered = alloca(offset_);
    FillStack(depth_, garbage_);
    const auto result = call();
    asm volatile("" : : "r"(lowered) : "memory");
    return result;
  }

 private:
  size_t offset_, depth_;
  uint32_t garbage_;
};

// Removes what earlier cases have left, so that a failure on it is not one that no replay shows.
void ClearStack();

}  // namespace lockstep
