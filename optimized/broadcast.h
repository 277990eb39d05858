// Turns any broadcast into runs over which both operands are contiguous, so that each binary mode
// needs only one flat loop.
//
// The output is cut into blocks of a few kilobytes. An operand that repeats within a block is
// expanded into scratch memory, and the copy is reused for as long as the same values are needed.
#pragma once

#include <cstddef>

#include "models/lockstep_port.h"
#include "optimized/memory.h"
#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

class Broadcaster {
 public:
  // Computes `bytes` of y, a multiple of kVectorBytes. y may be a or b.
  using Loop = void (*)(const void* adder, const std::byte* a, const std::byte* b, std::byte* y,
                        size_t bytes);

  Broadcaster(const lockstep_add& add, size_t element_bytes, Memory& memory);

  // Returns the label of the path taken.
  const char* Run(const void* adder, Loop loop);

 private:
  // Neighbouring dimensions that broadcast alike are merged. They are listed innermost first.
  struct Dimension {
    size_t size;
    size_t stride[2];  // of each operand in bytes, or 0 where it repeats
    size_t y_stride;
  };

  void Expand(int operand, int dimension, size_t size, const std::byte* from, std::byte* to) const;

  const lockstep_add& add_;
  size_t element_bytes_;
  int rank_ = 0;
  Dimension dimensions_[LOCKSTEP_MAX_RANK];
  std::byte* expanded_[2];
};

// The kernel of every binary operator. An Adder is made from the operator. Given the addresses of
// Elements of a and b, it returns a vector of y. One with several such functions has WithFunction
// instead.
template <typename Adder>
class BinaryKernel {
 public:
  BinaryKernel(const lockstep_op& op, Memory& memory)
      : op_(op),
        adder_(memory.persistent.Take<Adder>()),
        broadcaster_(op.add, sizeof(typename Adder::Element), memory) {}

  void Pack() { *adder_ = Adder(op_); }
  const char* Run() { return broadcaster_.Run(adder_, Loop); }

 private:
  using Element = Adder::Element;

  [[gnu::flatten]] static void Loop(const void* adder, const std::byte* a, const std::byte* b,
                                    std::byte* y, size_t bytes) {
    const auto loop = [=](const auto add) {  // by value, so that the stores cannot alias it
#pragma unroll 2
      for (size_t i = 0; i < bytes;) {
        const auto sum =
            add(reinterpret_cast<const Element*>(a + i), reinterpret_cast<const Element*>(b + i));
        Store(y + i, sum);
        i += sizeof(sum);
      }
    };
    const Adder& typed = *static_cast<const Adder*>(adder);
    if constexpr (std::is_invocable_v<Adder, const Element*, const Element*>) {
      loop(typed);
    } else {
      typed.WithFunction(loop);
    }
  }

  const lockstep_op& op_;
  Adder* adder_;
  Broadcaster broadcaster_;
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
