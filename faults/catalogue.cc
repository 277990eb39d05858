#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "faults/blind_spots.h"
#include "faults/fault.h"
#include "faults/lowered_bugs.h"

namespace lockstep::faults {
namespace {

constexpr ModeSet kAdd = ModesOf(Op::kAdd);
constexpr ModeSet kAddHalf = Only(LOCKSTEP_ADD_FLOAT16);
constexpr ModeSet kAddFloat = Only(LOCKSTEP_ADD_FLOAT32) | kAddHalf;
constexpr ModeSet kAddPlain = kAdd & ~kAddFloat & ~ModeSet::Where(IsQuantized);
constexpr ModeSet kAddInt64 = Only(LOCKSTEP_ADD_INT64);
constexpr ModeSet kAddInt8 = Only(LOCKSTEP_ADD_INT8);
constexpr ModeSet kAdd8 = Only(LOCKSTEP_ADD_UINT8) | kAddInt8;
constexpr ModeSet kAdd16 = Only(LOCKSTEP_ADD_INT16);
constexpr ModeSet kAddGeneral = kAdd8 | kAdd16;
constexpr ModeSet kAddShift = Only(LOCKSTEP_ADD_INT16_SHIFT);
constexpr ModeSet kAddQuantized = kAddGeneral | kAddShift;
constexpr ModeSet kBroadcast = kAdd & ~kAddShift;

constexpr ModeSet kRnn = ModeSet::Where(IsRnn);
constexpr ModeSet kLstm = ModeSet::Where(IsLstm);
constexpr ModeSet kSequence = kRnn | kLstm;
constexpr ModeSet kInt8 = Only(LOCKSTEP_LSTM_INT8) | Only(LOCKSTEP_LSTM_STEP_INT8);
constexpr ModeSet k16x8 = Only(LOCKSTEP_LSTM_16X8);
constexpr ModeSet kInteger = kInt8 | k16x8;
constexpr ModeSet kReal = kSequence & ~kInteger;  // float and hybrid
constexpr ModeSet kRealLstm = kReal & kLstm;
constexpr ModeSet kFullLstm = kRealLstm | kInt8;  // those with CIFG, peepholes and projection
constexpr ModeSet kHybrid = kReal & ModeSet::Where(IsHybrid);
constexpr ModeSet kFloat = kReal & ~kHybrid;
constexpr ModeSet kUint8 =
    kHybrid & ModeSet::Where([](Mode mode) { return Info(mode).weights == LOCKSTEP_UINT8; });
constexpr ModeSet kAsymmetric = kHybrid & ModeSet::Where(IsAsymmetric);

constexpr ModeSet kBirnn = ModesOf(Op::kBirnn);
constexpr ModeSet kBilstm = ModesOf(Op::kBilstm);
constexpr ModeSet kTwoWay = kBirnn | kBilstm;
// These narrow a set to the modes that have an axis of time, layer norm, or a diagonal R.
constexpr ModeSet kTime = ~(ModesOf(Op::kRnnStep) | ModesOf(Op::kLstmStep));
constexpr ModeSet kNorm = ~kBilstm;
constexpr ModeSet kDiagonal = kTime & kNorm;

constexpr bool kMayCrash = true;

// clang-format off
constexpr Fault kConformingKernels[] = {
    {"none", ~ModeSet(), "Nothing is planted"},
    {"sum-forward-fma", kReal, "Sums from the first term to the last, fused"},
    {"sum-reversed", kReal, "Sums from the last term to the first"},
    {"sum-reversed-fma", kReal, "Sums from the last term to the first, fused"},
    {"sum-pairwise", kReal, "Sums the halves of each sum, recursively"},
    {"sum-pairwise-fma", kReal, "Sums the halves of each sum, recursively, fused"},
    {"sum-8-lanes", kReal, "Sums in eight lanes"},
    {"sum-8-lanes-fma", kReal, "Sums in eight lanes, fused"},
    {"sum-split", kReal, "Sums blocks of 16 terms, and then the blocks"},
    {"activations-rational", kReal, "tanh is a ratio of polynomials that ends at 7.9, and sigmoid is made from it"},
    {"activations-polynomial", kReal, "tanh and sigmoid are made from a polynomial for exp"},
    {"norm-one-pass-running", kRealLstm & kNorm, "Layer norm updates its mean and variance with each cell"},
    {"norm-one-pass-wide", kRealLstm & kNorm, "Layer norm sums the values and their squares in float64"},
};

// Each ends with the report or the fix that it restates.
constexpr Fault kRealBugs[] = {
    {"hybrid-time-major-pinned", kHybrid & kTime, "Always runs as time-major (tensorflow/tensorflow#53624)", kMayCrash},
    {"state-batch-stride", kInteger & kTime, "Steps through h with the input's batch stride (ARM-software/CMSIS-NN#219)", kMayCrash},
    {"output-always-batch-major", kSequence & kTime, "Never transposes the output back (apache/tvm#19634)"},
    {"step-sees-sequence-shape", kFloat & kTime, "Takes x's first two sizes for batch and width (Android NNAPI 75954235d)", kMayCrash},
    {"state-wiped-per-call", kSequence, "Every call starts from the initial state (ARM-software/CMSIS-NN#219)"},
    {"state-not-advanced", kRealLstm & kTime, "Every step reads the state that the call began with (Android NNAPI 5fe8368c7)"},
    {"weights-cached-once", kSequence, "Reads changing weights only in the first call (apache/mxnet#16037)"},
    {"reset-ignored", kSequence, "The last call's state outlasts a reset (soumith/cudnn.torch#348)"},
    {"projection-onto-stale-output", kInt8, "The projection adds to what y held before (Android NNAPI 436415a46)"},
    {"zero-times-garbage", kRealLstm, "Clears the cell by multiplying scratch memory by 0 (Tencent/ncnn a8fd79e1b)"},
    {"cell-zeroed-wrong-slot", kLstm, "Zeroes the workspace slot after the one it reads (oneapi-src/oneDNN 6106da81f3)"},
    {"no-projection-no-output", kInt8, "Only the projection writes the output (Android NNAPI 436415a46)"},
    {"layer-norm-keyed-on-input-gate", kFullLstm & kNorm, "Skips layer norm under CIFG (Android NNAPI 8ab42e99b)"},
    {"layer-norm-wrong-count", kRealLstm & kNorm, "Divides mean and variance by the batch size (intel/nn-hal#91)"},
    {"peephole-after-sigmoid", kRealLstm, "Adds the output peephole after the sigmoid (Lasagne/Lasagne#448)"},
    {"clip-never-read", kLstm, "Ignores the cell clip (sonos/tract#2751)"},
    {"clip-never-read-projection", kFullLstm, "Ignores the projection clip (sonos/tract#2751)"},
    {"add-activation-dropped", kAdd, "Ignores the fused activation (apache/tvm#3372)"},
    {"activation-as-post-op", kRealLstm, "Uses tanh inside, and the activation on the result (apache/tvm#19634)"},
    {"forget-bias-after-sigmoid", kRealLstm, "Adds the forget bias after the sigmoid (apache/tvm 7db5779fd7)"},
    {"recurrence-own-unit-only", kFloat, "Multiplies a unit's recurrent row by its own output (Tencent/ncnn 225d4925c)"},
    {"recurrence-over-input-width", kFloat, "The recurrent loop ends at the input width (Tencent/ncnn 225d4925c)"},
    {"rnn-product-for-sum", kRnn, "Multiplies the input term by the recurrent term (keras-team/keras#1231)"},
    {"zero-offset-keeps-row-sum", kInt8, "Adds the bare row sum when a zero point is 0 (ARM-software/CMSIS-NN#106)"},
    {"infinity-not-clamped", kAddFloat, "Keeps infinity, which LiteRT clamps (the opposite of tensorflow/tensorflow#45312)"},
    {"zero-row-scale", kHybrid, "A zero row beside others gets a scale of 0 / 0 (openvinotoolkit/openvino#28326)"},
    {"hidden-zero-point-sign", kInt8, "Subtracts the hidden zero point (tensorflow/tensorflow#56493)"},
    {"initial-state-raw-zero", kInt8, "Resets h to the code 0, not to its zero point (oneapi-src/oneDNN bfe2666c2a)"},
    {"relu-floor-raw-zero", kAdd8, "RELU clamps at the code 0 (pytorch/executorch#18462)"},
    {"negative-tanh-shift", k16x8, "Shifts a finely scaled cell left, not right (tum-ei-eda/muriscv-nn 169e82d)"},
    {"sigmoid-range-nan", kRealLstm, "The sigmoid is NaN above 44 (ARM-software/ComputeLibrary#779)"},
    {"plain-add-saturates", kAddPlain, "Saturates where it should wrap (openvinotoolkit/openvino#35651)"},
    {"cell-truncated-before-tanh", k16x8, "Shifts a finely scaled cell in place, unrounded (tensorflow/tflite-micro dd8564729)"},
    {"equal-scale-rounding-mode", kAdd8, "A short cut for equal scales rounds ties up (nxp-imx/ethos-u-vela a0b8d5f)"},
    {"unaligned-operand", kAddInt8, "The vector loop drops an address's low bits (espressif/esp-nn 1f09326)", kMayCrash},
    {"tail-stores-full-vector", kLstm, "Stores a whole vector for a row's remainder (oneapi-src/oneDNN 73fee0c6d0)", kMayCrash},
    {"tail-loads-full-vector", kInteger, "Loads a whole vector for the last biases (oneapi-src/oneDNN 063283a3c5)", kMayCrash},
    {"broadcast-keeps-the-one", kBroadcast, "Keeps a's extent of 1 and drops b's (google/XNNPACK 6fe39732dd)"},
    {"broadcast-max-of-zero", kBroadcast, "0 against 1 gives 1 (Android NNAPI ced4b7048)", kMayCrash},
    {"rank-zero-skipped", kAdd, "Takes rank 0 for no work (google/XNNPACK f3310d55f5)"},
    {"lower-rank-misaligned", kBroadcast, "Pads rank 3 to rank 4 after the first axis (google-ai-edge/LiteRT f1ec2e154)", kMayCrash},
    {"swap-without-quant-params", kAddGeneral, "Swaps the operands but not their quantization (Samsung/ONE#4540)"},
    {"same-tensor-twice", kAdd, "Sets up only a's shape when b is the same tensor (nxp-imx/ethos-u-vela 0cf06c7)"},
    {"runtime-scalar-as-constant", kAdd, "Reads a rank-0 input only in the first call (nxp-imx/ethos-u-vela e0ef273)"},
    {"constant-operand-unread", kAdd, "Fails to find a constant among the run-time values (apache/tvm#2919)"},
};

constexpr Fault kSubtleAddBugs[] = {
    {"subnormal-sum-flushed", kAddFloat, "A subnormal sum of normal numbers becomes 0"},
    {"subnormal-input-flushed", kAddFloat, "A subnormal operand counts as 0"},
    {"nan-lost-in-relu6", kAddFloat, "RELU6 turns NaN into a bound"},
    {"nan-lost-in-tail", kAddFloat, "The scalar loop after the vectors turns NaN into a bound"},
    {"negative-overflow-kept", kAddFloat, "Clamps infinity only from above"},
    {"sign-bit-as-relu6", kAdd, "SIGN_BIT falls through to RELU6"},
    {"half-ties-away", kAddHalf, "Rounds ties away from zero, not to even"},
    {"half-carry-lost", kAddHalf, "Rounding up never carries into the exponent"},
    {"half-clamped-as-float", kAddHalf, "Clamps infinite operands, but lets a finite sum round to infinity"},
    {"clamp-before-wrap", kAddPlain, "An activation sees the sum before it wraps"},
    {"plain-floor-symmetric", kAddPlain, "The lowest result is -max, not min"},
    {"compare-by-subtraction", kAddPlain, "Compares with the upper bound by a difference that can wrap"},
    {"int64-bound-on-low-word", kAddInt64, "A sum whose low word is within RELU6's bounds is not clamped"},
    {"int64-carry-on-equal", kAddInt64, "Carries from the low word when b's low word is 0"},
    {"add-ties-up", kAddGeneral, "The last shift rounds ties up"},
    {"add-ties-to-even", kAddGeneral, "The last shift rounds ties to even"},
    {"add-rounds-once-8", kAdd8, "The 8-bit sum is rescaled with one rounding"},
    {"add-rounds-once-16", kAdd16, "The 16-bit sum is rescaled with one rounding"},
    {"add-product-ties-away", kAddGeneral, "The sum's multiplication rounds ties away from zero"},
    {"add-inputs-round-once-8", kAdd8, "8-bit inputs are shifted before they are multiplied, as on LiteRT's NEON"},
    {"add-inputs-ties-up", kAdd16, "The inputs' shifts round ties up"},
    {"add-ratio-in-float-8", kAdd8, "Works out the 8-bit multipliers in float32"},
    {"add-ratio-in-float-16", kAdd16, "Works out the 16-bit multipliers in float32"},
    {"add-headroom-19", kAdd8, "Shifts the inputs left by 19 bits, not 20"},
    {"narrowed-before-saturation", kAdd8, "Whole vectors are cut to 16 bits before they saturate"},
    {"quantized-floor-symmetric", kAddQuantized, "The lowest code is one too high"},
    {"bound-truncated", kAddQuantized, "An activation's bound is truncated, not rounded"},
    {"bound-ties-to-even", kAddQuantized, "An activation's bound rounds ties to even"},
    {"bound-wraps", kAddQuantized, "An activation's upper bound past the type's range wraps"},
    {"offset-in-8-bits", kAddInt8, "Negates b's zero point in 8 bits, which fails for -128"},
    {"equal-scales-skip-activation", kAddQuantized, "A short cut for three equal scales forgets the activation"},
    {"close-scales-merged", kAddGeneral, "Input scales within 1e-6 of each other count as equal"},
    {"shift-count-wraps", kAddGeneral, "A ratio below 2^-32 shifts by its count modulo 32"},
    {"pot-flag-ignored", kAdd16, "Takes the shift path whenever the scales allow it"},
    {"pot-must-be-exact", kAddShift, "A scale that is nearly a power of two takes the general path"},
    {"shift-ties-up", kAddShift, "The shift rounds ties up"},
    {"shift-half-wraps", kAddShift, "Adds the rounding half in 16 bits"},
    {"shift-limited-to-15", kAddShift, "Shifts by at most 15 bits"},
    {"count-in-16-bits", kAdd, "Counts the elements in 16 bits"},
    {"whole-last-block-dropped", kAdd, "The last block of 4,096 has the length count % 4096"},
    {"tail-overlaps-in-place", kAdd, "The last vector overlaps the one before, even in place"},
    {"in-place-b-overwritten", kAdd, "Copies a to y and then adds b, which may be y"},
    {"input-pointer-kept", kAdd, "Keeps b's address from the first call", kMayCrash},
    {"equal-counts-elementwise", kBroadcast, "Takes operands of equal counts to have equal shapes"},
    {"column-taken-for-row", kBroadcast, "An operand as long as the last axis is taken to lie along it"},
    {"broadcast-six-axes", kBroadcast, "Broadcasting strides cover only the last six axes"},
    {"stride-in-16-bits", kBroadcast, "Holds broadcasting strides in 16 bits"},
};

constexpr Fault kSubtleSequenceBugs[] = {
    {"step-counter-in-8-bits", kSequence & kTime, "Finds x's row with an 8-bit step counter"},
    {"step-block-reloads-state", kSequence & kTime, "Each block of 64 steps reloads the h that the call began with"},
    {"batch-remainder-repeats-row", kSequence, "After whole tiles of 4 batch rows, a remainder of 3 reads its second row twice"},
    {"batch-tile-shares-cell", kLstm, "Batch rows from 16 on start from the cell state of the first tile"},
    {"square-input-batch-major", kSequence & kTime, "Guesses the layout from the shape, wrongly if batch equals steps"},
    {"empty-call-clears-state", kSequence & kTime, "A call with no steps stores an empty buffer as h"},
    {"reset-keeps-cell", kLstm, "A later reset leaves c alone"},
    {"reset-first-row-only", kSequence, "A later reset clears only the first row of h"},
    {"resize-resets-state", kSequence & kTime, "A resize resets the state"},
    {"warm-state-ignored", kSequence, "After a reset, h is taken to be initial even if it was written"},
    {"state-shadowed", kSequence, "Later calls use a private copy of h, and miss a write to it"},
    {"bias-cached-once", kSequence, "Reads a changing bias only in the first call"},
    {"row-sums-cached-once", kAsymmetric | kInt8, "Keeps the row sums of changing weights from the first call"},
    {"column-block-overwrites", kSequence, "A second block of 512 columns replaces the first one's sum"},
    {"column-remainder-15", kSequence, "After whole vectors of 16, a remainder of 15 loses its last column"},
    {"cell-block-reuses-bias", kSequence, "Cells from 256 on read the biases of the first block"},
    {"proj-clip-without-projection", kFullLstm, "Applies the projection clip though there is no projection"},
    {"wide-projection-cut", kFullLstm, "Projects at most 16 more outputs than there are cells"},
    {"peephole-sees-unclipped-cell", kFullLstm, "The output peephole sees c before its clip"},
    {"cifg-norm-drops-peephole", kFullLstm & kNorm, "The path for CIFG with layer norm has no forget peephole"},

    {"weights-in-float16", kFloat, "Packs the weights as float16"},
    {"tanh-12-bits", kReal, "tanh has 12 fraction bits"},
    {"tanh-linear-too-far", kReal, "tanh(v) is v up to 0.03"},
    {"tanh-flat-too-soon", kReal, "tanh is 1 from 6 on"},
    {"tanh-overflows", kReal, "tanh divides two infinite exponentials"},
    {"sigmoid-flat-too-soon", kRealLstm, "The sigmoid is 0 below -11"},
    {"relu6-as-relu", kReal, "RELU6 has no upper bound"},
    {"second-activation-tanh", kRealLstm, "RELU_N1_TO_1 becomes tanh where it meets the cell state"},
    {"none-reuses-cell-gate", kRealLstm, "With no activation, the output gate multiplies g, not c"},
    {"cell-limited-to-64", kRealLstm, "Clamps c to 64 for tanh, in place"},
    {"norm-epsilon-1e-12", kRealLstm & kNorm, "Layer norm adds 1e-12 to the variance, not 1e-8"},
    {"norm-epsilon-only-at-zero", kRealLstm & kNorm, "Layer norm uses its epsilon only for a variance of 0"},
    {"norm-one-pass-variance", kRealLstm & kNorm, "The variance is the mean square less the squared mean"},
    {"proj-clip-before-bias", kRealLstm, "Clips the projection before it adds the bias"},
    {"zero-test-skips-tail", kReal, "The test for a zero row sees only whole groups of 4"},
    {"zero-test-by-sum", kReal, "Takes a row that sums to 0 for a zero row"},
    {"zero-test-with-epsilon", kReal, "Takes a row below 1e-6 for a zero row"},
    {"zero-row-skips-bias", kReal, "Skipping a zero row of x skips the bias too"},

    {"quantizer-truncates", kHybrid, "The quantizer truncates"},
    {"quantizer-range-128", kHybrid & ~kAsymmetric, "A row's most negative value may have the level -128"},
    {"range-scan-skips-tail", kHybrid, "A row's range comes only from whole groups of 8"},
    {"range-excludes-zero", kAsymmetric, "The range of a negative row ends below zero"},
    {"constant-row-as-zero", kHybrid, "Takes a row of several equal values for a zero row"},
    {"scale-floor", kHybrid, "A row's scale is at least 1e-8"},
    {"top-level-wraps", kAsymmetric, "A level that rounds to 128 wraps"},
    {"weight-minus-128-sign", kHybrid | kInt8, "Negates a weight in 8 bits to move the operand's sign onto it"},
    {"pair-sum-wraps", kAsymmetric | kInt8, "Adds two products in 16 bits, which fails for two of -128 * -128"},
    {"row-sum-in-16-bits", kAsymmetric | kInt8, "Holds the weights' row sums in 16 bits"},
    {"uint8-row-sums-unsigned", kUint8 & kAsymmetric, "Row sums read uint8 weights as unsigned"},
    {"uint8-tail-unsigned", kUint8, "The columns after whole vectors read uint8 weights as unsigned"},
    {"uint8-peephole-unsigned", kUint8 & kLstm, "Reads a uint8 peephole as unsigned"},
    {"diagonal-sees-quantized-h", kHybrid & kLstm & kDiagonal, "A diagonal R meets the quantized h"},
    {"projection-always-symmetric", kAsymmetric & kLstm, "The projection's operand is quantized symmetrically"},

    {"lstm-rounds-once", kInteger, "Every rescaling rounds once"},
    {"lstm-product-ties-away", kInteger, "Every rescaling's multiplication rounds ties away from zero"},
    {"input-product-ties", kInteger, "The rescaling of W * x breaks negative ties the other way"},
    {"recurrent-product-ties", kInteger, "The rescaling of R * h breaks negative ties the other way"},
    {"peephole-ties-up", kInt8, "The peephole's rescaling rounds ties up"},
    {"forget-ties-up", kInteger, "f * c rounds ties up"},
    {"update-ties-up", kInteger, "i * g rounds ties up"},
    {"hidden-ties-up", kInteger, "The rescaling of o * tanh(c) rounds ties up"},
    {"projection-ties-up", kInt8, "The projection's rescaling rounds ties up"},
    {"norm-ties-up", kInt8, "Dividing by the deviation rounds ties up"},
    {"norm-weight-ties-up", kInt8, "The shift after layer norm's weight rounds ties up"},
    {"norm-output-ties-up", kInt8, "Layer norm's last rescaling rounds ties up"},
    {"input-product-unsaturated", kInteger, "W * x does not saturate before R * h is added"},
    {"recurrent-product-saturation", kInteger, "R * h does not saturate on its own in tflite-micro's LSTM, or does in LiteRT's"},
    {"peephole-saturated-alone", kInt8, "The peephole term saturates before it is added"},
    {"cell-wraps", kInteger, "The cell state wraps"},
    {"cell-floor-symmetric", kInteger, "With no clip, the lowest cell state is -32767"},
    {"hidden-narrowed-first", kInt8, "The hidden value saturates before its zero point is added"},
    {"hidden-not-mirrored", kInt8, "Before a projection, m saturates over the range of its true zero point"},
    {"projection-narrowed-first", kInt8, "The projection is cut to 16 bits before it saturates"},
    {"norm-output-wraps", kInt8, "Layer norm's result wraps"},
    {"cifg-one-is-32768", kInt8, "The coupled input gate is 32768 - f"},
    {"sigmoid-of-zero", kInt8, "The sigmoid of 0 takes the negative branch"},
    {"tanh-of-minimum", kInteger, "Negates -32768 in 16 bits on the way to tanh"},
    {"tanh-five-integer-bits", kInteger, "The widest cell format is taken for the next one"},
    {"cell-clip-rounded", kInteger, "The cell clip's code is rounded, not truncated"},
    {"cell-clip-code-zero", kInteger, "A cell clip below one code is off in tflite-micro's LSTM, or on in LiteRT's"},
    {"cell-clip-wraps", kInteger, "A cell clip past 32767 codes wraps"},
    {"proj-clip-around-zero-point", kInt8, "The projection clip lies around h's zero point"},
    {"proj-clip-in-state-scale", kInt8, "The projection clip's code comes from h's scale, not y's"},
    {"variance-divided-exactly", kInt8, "Layer norm divides exactly by a count that is no power of two"},
    {"variance-floor-one", kInt8, "A variance below 1 becomes 1"},
    {"mean-rounded-down", kInt8, "A negative mean is rounded down, not toward zero"},
    {"squares-wrap-in-fours", kInt8, "Layer norm adds four squares in 32 bits"},
    {"peephole-over-outputs", kInt8, "The peephole covers only as many cells as there are outputs"},
    {"gate-ratio-in-double", kInt8, "Works out the gates' multipliers in double"},
    {"gate-ratio-in-float", k16x8, "Works out the gates' multipliers in float32"},
    {"integer-relu-honoured", kInt8, "Applies RELU to the cell gate, though the option is to be ignored"},
    {"bias-in-32-bits", k16x8, "Reads only the low word of a 64-bit bias"},
    {"accumulator-in-32-bits", k16x8, "Accumulates the products in 32 bits"},
    {"multiplier-not-cut", k16x8, "Rescales with all 31 bits of the multiplier"},
    {"multiplier-rounds-to-32768", k16x8, "A multiplier that rounds up to 32768 wraps"},
    {"tanh-input-truncated", k16x8, "A finely scaled cell loses its last bit on the way to tanh"},
};

// An optimized kernel has a loop of its own for each of these shapes. Each bug is in only that loop.
constexpr Fault kFastPathBugs[] = {
    {"scalar-path-nan-lost", kAddFloat, "The loop for a repeated operand turns NaN into a bound"},
    {"scalar-path-saturates", kAddPlain, "The loop for a repeated operand saturates"},
    {"scalar-path-narrows", kAdd8, "The loop for a repeated operand cuts to 16 bits before it saturates"},
    {"scalar-path-rounds-once", kAddGeneral, "The loop for a repeated operand rescales the sum with one rounding"},
    {"same-quantization-raw-sum", kAdd8, "When all three tensors are quantized alike, the codes are simply added"},
    {"large-product-odd-column", kSequence, "The product for 32 rows, columns and cells or more drops an odd column"},
    {"step-block-batch-stride", kSequence & kTime, "From the second block of 64 steps on, batch rows past 4 read the first tile's x"},
    {"repack-first-panel-only", kSequence, "Changing weights are packed again only in their first 32 rows"},
    {"tile-skipped-for-zero-row", kReal, "A whole tile of 4 batch rows skips W * x if its first row is zero"},
    {"wide-loop-minus-128", kHybrid | kInt8, "The loop over 64 columns negates a weight in 8 bits"},
    {"wide-loop-cell-wraps", kInteger, "The loop over 32 cells lets the cell state wrap"},
    {"wide-loop-update-ties", kInteger, "The loop over 32 cells rounds the ties of i * g up"},
    {"wide-loop-exp-overflows", kReal, "The loop over 32 cells has a tanh that overflows"},
    {"norm-mean-of-blocks", kRealLstm & kNorm, "Layer norm averages the means of unequal blocks of 64 cells"},
};

// A coarser arithmetic must not hide these.
constexpr Fault kAcceleratorBugs[] = {
    {"peephole-sees-stale-cell", kFullLstm, "The output peephole sees the c of the step before"},
    {"wide-row-last-column", kSequence, "A row of 128 columns or more loses its last one"},
    {"hard-sigmoid", kLstm, "The sigmoid is 0.2 v + 0.5, clamped"},
};

// LiteRT 2.4.1 has these; docs/results.md has a recipe for each.
constexpr Fault kRealTwoWayBugs[] = {
    {"sequence-run-once-a-step", kBirnn & kHybrid, "Runs a time-major sequence once for each of its steps (LiteRT 2.4.1)"},
    {"aux-not-passed-backward", kTwoWay, "Batch-major, the backward cell reads x in place of the auxiliary input (LiteRT 2.4.1)"},
    {"aux-stride-of-x", kTwoWay, "Steps through the auxiliary input by the width of x (LiteRT 2.4.1)", kMayCrash},
    {"merged-state-stride", kTwoWay, "Batch-major, steps through h by the width of the merged output (LiteRT 2.4.1)", kMayCrash},
};

constexpr Fault kTwoWayBugs[] = {
    {"backward-runs-forward", kTwoWay, "The backward cell runs from the first step to the last"},
    {"backward-output-reversed", kTwoWay, "The backward cell's outputs stay in the order in which they were computed"},
    {"backward-input-not-reversed", kTwoWay, "The backward cell reads x from the first step to the last"},
    {"backward-blocks-in-order", kTwoWay, "Only the steps within each block of 64 are reversed"},
    {"backward-scale-of-forward", kTwoWay & kHybrid, "One backward R has the scale of the forward one"},
    {"backward-clip-unset", kBilstm, "Only the forward cell gets cell_clip"},
    {"cifg-keyed-on-forward", kBilstm, "A forward cell with CIFG couples the backward gates too"},
    {"peephole-keyed-on-forward", kBilstm, "The backward peepholes count only if the forward cell has some"},
    {"projection-keyed-on-forward", kBilstm, "The backward projection counts only if the forward cell has one"},
    {"merge-halves-swapped", kTwoWay, "A merged row holds the backward values first"},
    {"merge-offset-by-own-width", kBirnn, "A narrower backward cell's values start at its own width"},
    {"merge-offset-by-cells", kBilstm, "After a widening projection, the backward values start at the number of cells"},
    {"merge-batch-stride", kTwoWay, "Batch-major, steps from entry to entry of a merged output as if it were not merged"},
    {"aux-weights-ignored", kTwoWay, "The auxiliary product is left out"},
    {"aux-forward-only", kTwoWay, "Only the forward cell adds the auxiliary product"},
    {"aux-for-x-in-both", kTwoWay, "With no auxiliary weights, the forward cell reads the auxiliary input too"},
    {"aux-not-reversed", kTwoWay, "The backward cell reads the auxiliary input from the first step to the last"},
    {"aux-weights-of-forward", kTwoWay, "The backward cell takes the forward auxiliary weights"},
    {"aux-weights-cached-once", kTwoWay, "Reads changing auxiliary weights only in the first call"},
    {"aux-scale-of-w", kTwoWay & kHybrid, "The backward auxiliary weights have the scale of W"},
    {"aux-step-of-x", kTwoWay & kHybrid, "The levels of the auxiliary input are scaled by the step of x"},
    {"aux-skipped-for-zero-x", kTwoWay, "A row of x that is zero skips the auxiliary product too"},
    {"backward-shares-h", kTwoWay, "The backward cell goes on from the forward h"},
    {"backward-shares-c", kBilstm, "The backward cell goes on from the forward c"},
    {"states-exchanged", kTwoWay, "Each cell keeps its state in the other's tensors"},
    {"backward-state-not-stored", kTwoWay, "The backward state is not carried to the next call"},
    {"backward-state-from-last-row", kTwoWay, "The backward h is taken from the last step of y, not the first"},
    {"reset-skips-backward", kTwoWay, "A reset leaves the backward state"},
};
// clang-format on

std::vector<Fault> Gather() {
  std::vector<Fault> all;
  const auto add = [&](std::span<const Fault> part, Origin origin) {
    for (Fault fault : part) {
      fault.origin = origin;
      all.push_back(fault);
    }
  };
  add(kConformingKernels, Origin::kConforming);
  add(kRealBugs, Origin::kReal);
  add(kRealTwoWayBugs, Origin::kReal);
  add(RealLoweredBugs(), Origin::kReal);
  add(kSubtleAddBugs, Origin::kSubtle);
  add(kSubtleSequenceBugs, Origin::kSubtle);
  add(kFastPathBugs, Origin::kSubtle);
  add(kTwoWayBugs, Origin::kSubtle);
  add(BlindSpotBugs(), Origin::kSubtle);
  add(kAcceleratorBugs, Origin::kSubtle);
  add(SubtleLoweredBugs(), Origin::kSubtle);
  return all;
}

}  // namespace

std::span<const Fault> Catalogue() {
  static const std::vector<Fault> all = Gather();
  return all;
}

const Fault& FindFault(std::string_view name) {
  const std::string folded = Folded(name);
  for (const Fault& fault : Catalogue()) {
    if (fault.name == folded) return fault;
  }
  throw InputError("there is no fault named " + ShellQuote(name) +
                   "; `lockstep selftest --list` names them all");
}

}  // namespace lockstep::faults
