#include "faults/lowered_bugs.h"

namespace lockstep::faults {
namespace {

constexpr ModeSet kQuantized = ModeSet::Where(IsQuantized);
constexpr ModeSet kCodes16 =
    kQuantized & ModeSet::Where([](Mode mode) { return Info(mode).values == LOCKSTEP_INT16; });
constexpr ModeSet kCodes8 = kQuantized & ~kCodes16;

constexpr ModeSet kFc = ModesOf(Op::kFc);
constexpr ModeSet kFcFloat = Only(LOCKSTEP_FC_FLOAT);
constexpr ModeSet kFcHybrid = kFc & ModeSet::Where(IsHybrid);
constexpr ModeSet kFcInteger = kFc & kQuantized;
constexpr ModeSet kFcInt8 = Only(LOCKSTEP_FC_INT8);
constexpr ModeSet kFc16x8 = Only(LOCKSTEP_FC_16X8);
constexpr ModeSet kMul = ModesOf(Op::kMul);
constexpr ModeSet kSub = ModesOf(Op::kSub);
constexpr ModeSet kLogistic = ModesOf(Op::kLogistic);
constexpr ModeSet kTanh = ModesOf(Op::kTanh);
constexpr ModeSet kTables = (kLogistic | kTanh) & kCodes16;
constexpr ModeSet kQuantize = ModesOf(Op::kQuantize);
constexpr ModeSet kDequantize = ModesOf(Op::kDequantize);

// clang-format off
constexpr Fault kRealLoweredBugs[] = {
    {"fc-first-scale-only", kFcHybrid | kFcInt8 | kFc16x8, "Takes per-channel weights for per-tensor ones (tensorflow/tflite-micro#2602)"},
    {"fc-channel-offsets-unset", Only(LOCKSTEP_FC_HYBRID_SYM), "With per-channel weights, a symmetric row has a zero point left over (google-ai-edge/LiteRT 7871ba9f3)"},
    {"fc-no-bias-sums-in-32", kFc16x8, "Without a bias the sum has 32 bits, whatever the option says (google-ai-edge/LiteRT ceaf89c65)"},
    {"fc-long-sum-wraps", kFc16x8, "The products are summed in 32 bits, however many they are (ARM-software/CMSIS_5#1387)"},
    {"fc-output-row-stuck", kFcInteger, "Every row of x writes the first row of y (ARM-software/CMSIS_5#880)"},
    {"fc-absent-bias-in-tail", kFcInteger, "Without a bias, the outputs after the last group of four start from the sum before (ARM-software/CMSIS_5#1108)"},
    {"fc-needs-rank-2", kFc, "Returns an error unless y has rank 2 (ARM-software/CMSIS_5#1398)"},
    {"fc-weight-zero-ignored", kFcInt8, "Takes the zero point of int8 weights to be 0 (tensorflow/tflite-micro#960)"},
    {"fc-row-sums-stale", kFc & kCodes8, "The sums of the weights' rows are those of the first call (zephyrproject-rtos/zephyr#113644)"},
    {"fc-unaligned-long-row", kFcInt8, "From 1,024 columns on, a row of x is read from the 16-byte boundary after its start (espressif/esp-nn#34)"},
    {"fc-pair-sum-wraps", Only(LOCKSTEP_FC_UINT8), "Two products of rebiased codes share 16 bits (microsoft/onnxruntime#31573)"},
    {"fc-pairs-saturate", kFcInt8, "x is made unsigned, and each pair of products saturates to 16 bits (microsoft/onnxruntime#7524)"},
    {"fc-short-multiplier-wraps", kFc16x8, "A multiplier that rounds up to 2^15 turns negative (tensorflow/tensorflow#42134)"},
    {"fc-tail-lanes-stale", kFcFloat, "The lanes past a short last vector keep the products of the one before (alibaba/MNN#4869)"},
    {"mul-broadcast-ratio-below-one", kMul & kCodes8, "The broadcast loop has no left shift (tensorflow/tensorflow#42965)"},
    {"mul-output-zero-missing", kMul & kCodes8, "The zero point of y is never added (ARM-software/CMSIS_5#664)"},
    {"mul-zero-added-in-16-bits", kMul & kCodes8, "The vector loop saturates to 16 bits, and adds the zero point there (LiteRT 2.4.1)"},
    {"first-element-added", (kMul | kSub) & ~kQuantized, "The loop's prologue is ADD's (espressif/esp-dsp#101)"},
    {"sub-broadcast-swapped", kSub, "The operand that is broadcast always comes first (ARM-software/armnn#418)"},
    {"sub-constant-swapped", kSub, "A constant first operand ends up second (alibaba/MNN#4379)"},
    {"sub-negated-multiplier", kSub & kQuantized & ~Only(LOCKSTEP_SUB_INT16_SHIFT), "b is rescaled by a negative multiplier and added, which moves its ties (tensorflow/tensorflow#50615)"},
    {"sub-common-scale-coarse", Only(LOCKSTEP_SUB_INT16), "The common scale has 7 fraction bits in place of 15 (pytorch/executorch#14650)"},
    {"sub-sign-and-magnitude", Only(LOCKSTEP_SUB_INT32), "Registers hold sign and magnitude, so the lowest int32 is zero (tenstorrent/tt-metal#16174)"},
    {"sub-stops-at-minus-127", Only(LOCKSTEP_SUB_INT8), "The vector loop saturates to -127 (espressif/qemu#161)"},
    {"table-scale-truncated", kTables, "An input scale above 1/4096 is cut to a multiple of that (tensorflow/tensorflow#42671)"},
    {"table-index-wraps", Only(LOCKSTEP_LOGISTIC_INT16), "The table's index has 8 bits and no limit (tensorflow/tensorflow#42671)"},
    {"table-factor-in-16-bits", kTables, "The input's factor is kept in a signed 16-bit number (tensorflow/tflite-micro#2023)"},
    {"table-shift-limited", kTables, "A shift of more than 20 is taken for 20 (foss-for-mips-arc-processors/embarc_mli#160)"},
    {"tanh-ratio-overflows", Only(LOCKSTEP_TANH_FLOAT32), "A ratio of exponentials, which is NaN past 44 (apache/tvm#16438)"},
    {"logistic-coarse-zero", kLogistic & kCodes8, "From an input scale of 8 on, the sigmoid of 0 is 0 (tflite-micro)"},
    {"tanh-output-zero-assumed", kTanh & kCodes8, "The zero point of y is taken to be the usual one (tflite-micro)"},
    {"dequantize-first-channel-only", kDequantize & kCodes8, "Takes a per-channel input for a per-tensor one (tflite-micro)"},
};

constexpr Fault kSubtleLoweredBugs[] = {
    {"fc-ties-to-even", kFcInteger, "An exact tie goes to the even code"},
    {"fc-wide-weights-in-half", kFcFloat, "From 128 columns on, the weights are packed as float16"},
    {"fc-hybrid-one-scale", kFcHybrid, "All rows of x are quantized with the step of the largest"},
    {"fc-last-channel-block", kFcInt8 | kFc16x8, "The outputs after the last group of 16 have the scales of the first group"},
    {"fc-bias-in-32-bits", kFc16x8, "An int64 bias is read as int32"},
    {"mul-ties-up", kMul & kQuantized, "The last shift rounds ties up"},
    {"mul-int32-saturates", Only(LOCKSTEP_MUL_INT32), "A product saturates where it should wrap"},
    {"mul-zero-short-cut", Only(LOCKSTEP_MUL_FLOAT32), "Zero times anything is zero, even NaN and infinity"},
    {"quantize-ties-to-even", kQuantize, "A tie goes to the even step"},
    {"quantize-narrows-first", kQuantize & kCodes8, "The steps are cut to 16 bits before they saturate"},
    {"requantize-equal-scales-copied", kQuantize & kCodes8, "With equal scales and types the codes are copied, whatever the zero points"},
    {"half-subnormals-lost", Only(LOCKSTEP_DEQUANTIZE_FLOAT16), "A subnormal float16 becomes zero"},

    // These were written after the suite.
    {"fc-one-row-no-upper-bound", kFcFloat | kFcHybrid, "The path for one row and 64 outputs or more leaves out the activation's upper bound"},
    {"fc-zero-row-skips-bias", kFcHybrid, "A row of zeros gives zeros, without the bias"},
    {"fc-fifth-row-of-tile", kFc, "Of a last tile of five rows, after one of six, the fifth repeats the fourth"},
    {"fc-bias-per-depth-block", kFcFloat | kFcInteger, "The bias is added again for each block of 2,048 columns"},
    {"fc-fed-bias-kept", kFc, "A fed bias keeps the values of the first call"},
    {"fc-offset-in-8-bits", kFcInt8, "From 32 columns on, the negated zero point of x is kept in 8 bits"},
    {"fc-faint-channel-dead", kFcInt8, "A channel whose ratio is below 2^-24 gives the zero point, whatever its bias"},
    {"fc-balanced-row-pruned", kFcInt8 | kFc16x8, "A row of 16 or more weights that sum to 0 is taken for all zeros"},
    {"fc-lowest-x-saturates", kFc16x8, "From 16 columns on, an x of -32768 is read as -32767"},
    {"mul-square-zero-once", kMul & kCodes8, "The path for a * a takes the zero point from one factor only"},
    {"mul-scalar-folded", kMul & kQuantized, "A constant b of one element is folded into the multiplier"},
    {"mul-lowest-squared", Only(LOCKSTEP_MUL_INT16), "The vector loop takes -32768 * -32768 for -2^30"},
    {"mul-by-one-copies", Only(LOCKSTEP_MUL_FLOAT32), "A constant b of a single 1 is optimized away, and the activation with it"},
    {"sub-same-is-zero", Only(LOCKSTEP_SUB_FLOAT32), "a - a is zero, even for NaN and infinity"},
    {"sub-negation-saturates", kSub & kCodes16, "The vector loop negates b in 16 bits, with saturation"},
    {"sub-from-scalar-negated", kSub & ~kQuantized, "With one element in a, the vector loop computes -act(b - a)"},
    {"sub-equal-scales-one-zero", kSub & kCodes8, "With three equal scales, b is taken to have the zero point of a"},
    {"table-lacks-last-code", (kLogistic | kTanh) & kCodes8, "The table has 255 entries, so the highest code gets the one before"},
    {"table-lowest-code", kTables, "The size of -32768 is taken in 16 bits, so its sign flips"},
    {"tanh-small-is-identity", Only(LOCKSTEP_TANH_FLOAT32), "Below 0.02, tanh x is x"},
    {"activation-tail-loses-nan", (kLogistic | kTanh) & ~kQuantized, "After the last whole vector, NaN is clamped to -9"},
    {"unary-threads-skip-remainder", kLogistic | kTanh | kQuantize | kDequantize, "From 16,384 elements on, four threads take a quarter each, rounded down"},
    {"quantize-by-inverse", kQuantize, "Multiplies by the scale's inverse in place of dividing"},
    {"channels-of-two-inner-axes", kQuantize | (kDequantize & kCodes8), "Of three or more axes behind the channels, only two are counted"},
    {"dequantize-symmetric-floor", Only(LOCKSTEP_DEQUANTIZE_INT8) | Only(LOCKSTEP_DEQUANTIZE_INT16), "With no zero point, the lowest code is raised by one"},
    {"requantize-flips-sign-bit", kQuantize & kCodes8, "If the zero points are 128 apart and the scales within 1 %, only the sign bit is flipped"},
};
// clang-format on

}  // namespace

std::span<const Fault> RealLoweredBugs() { return kRealLoweredBugs; }
std::span<const Fault> SubtleLoweredBugs() { return kSubtleLoweredBugs; }

}  // namespace lockstep::faults
