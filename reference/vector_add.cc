// Where the vector loops of LiteRT's quantized ADD round otherwise than its scalar code. They are
// written for NEON, and x86-64 builds run them through a translation to SSE.
#include "reference/fixed_point.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

// Neither rounds where it shifts an operand to the right.
int64_t ShiftedFirst(int64_t x, int left, Multiplier ratio) {
  const int shift = left + ratio.shift;
  return Mul32(shift >= 0 ? x * Pow2(shift) : x >> -shift, ratio.multiplier);
}

int64_t ShiftedLast(int64_t x, int left, Multiplier ratio) {
  return Mul32(x * Pow2(left), ratio.multiplier) >> -ratio.shift;
}

}  // namespace

std::vector<int64_t> VectorLoopSums(const lockstep_op& op, const lockstep_derived_add& derived,
                                    int index, int64_t a, int64_t b) {
  const int count = op.add.y.count, left = derived.left_shift;
  const bool broadcast = op.add.a.count != count || op.add.b.count != count;
  const bool in_loop = op.add.y.type == LOCKSTEP_INT16 ? !broadcast && index < count / 16 * 16
                                                       : OpOf(op.mode) == Op::kAdd && count >= 8;
  if (!in_loop || IsShiftPath(op.mode)) return {};
  const auto sum = [&](auto term) {
    const int64_t terms = Combine(op.mode, term(a, left, derived.a), term(b, left, derived.b));
    return ShiftAway(Mul32(terms, derived.y.multiplier), -derived.y.shift);
  };
  if (op.mode == LOCKSTEP_ADD_UINT8) return {sum(ShiftedLast)};
  // The loop for a repeated operand is written as uint8's.
  if (broadcast) return {sum(ShiftedFirst), sum(ShiftedLast)};
  return {sum(ShiftedFirst)};
}

}  // namespace lockstep::reference
