#include "faults/blind_spots.h"

namespace lockstep::faults {
namespace {

// Each has one mode, as most ports do, and a witness in witness_test.cc.
// clang-format off
constexpr Fault kBlindSpotBugs[] = {
    // The caller does something that the header allows, or relies on something that it demands.
    {.name = "scales-of-last-prepare", .modes = Only(LOCKSTEP_ADD_UINT8), .summary = "Keeps the multipliers in a static, which preparing another operator overwrites"},
    {.name = "weights-packed-only-if-moved", .modes = Only(LOCKSTEP_RNN_FLOAT), .summary = "Packs changing weights again only if W's address has changed"},
    {.name = "cell-address-kept", .modes = Only(LOCKSTEP_LSTM_INT8), .summary = "Keeps c's address from the last reset", .may_crash = true},
    {.name = "neighbour-taken-for-in-place", .modes = Only(LOCKSTEP_ADD_INT32), .summary = "An operand that only touches y counts as overlapping it, so the sum is made in place"},
    {.name = "packed-gate-found-by-address", .modes = Only(LOCKSTEP_LSTM_HYBRID_ASYM), .summary = "W is packed with its bias and looked up by address, so gates that share W share a bias"},
    {.name = "remainder-clobbers-register", .modes = Only(LOCKSTEP_ADD_INT16), .summary = "The loop after the vectors counts in a callee-saved register that it never saved", .may_crash = true},
    {.name = "flush-mode-not-restored", .modes = Only(LOCKSTEP_LSTM_FLOAT), .summary = "Turns flush-to-zero on, and at the end off, whatever it was before", .may_crash = true},
    {.name = "state-row-in-static-buffer", .modes = Only(LOCKSTEP_LSTM_16X8), .summary = "Works on a row of h in a static buffer, which two threads share", .may_crash = true, .on_threads = true},

    // Up to three ordinary things have to meet.
    {.name = "long-in-place-relu6-as-relu", .modes = Only(LOCKSTEP_ADD_FLOAT16), .summary = "The in-place loop for 4,096 elements or more has no upper bound for RELU6"},
    {.name = "constant-row-tile-restarts", .modes = Only(LOCKSTEP_ADD_INT8), .summary = "A constant row shorter than a vector is repeated to fill 256 bytes, which it may not divide"},
    {.name = "wide-zero-row-keeps-levels", .modes = Only(LOCKSTEP_RNN_HYBRID_ASYM), .summary = "Time-major with 128 inputs or more, a zero row keeps the levels of the row before"},
    {.name = "streaming-loop-skips-clip", .modes = Only(LOCKSTEP_LSTM_HYBRID_U8_SYM), .summary = "The loop for one step of 64 cells or more has no cell clip"},
    {.name = "fused-norm-assumes-tanh", .modes = Only(LOCKSTEP_LSTM_FLOAT), .summary = "With 64 cells or more, layer norm is fused with tanh, whatever the activation"},
    {.name = "projection-row-sums-kept", .modes = Only(LOCKSTEP_LSTM_INT8), .summary = "With 16 cells or more, the row sums of a changing projection are those of the first call"},
    {.name = "large-reset-counts-bytes", .modes = Only(LOCKSTEP_LSTM_16X8), .summary = "A later reset of 128 cells or more clears as many bytes of c as it has elements"},

    // A size passes the limit of a cache, a buffer or a counter.
    {.name = "streaming-stores-skip-tail", .modes = Only(LOCKSTEP_ADD_FLOAT32), .summary = "From 4 MiB of output on, the loop that bypasses the cache stores only whole vectors"},
    {.name = "broadcast-rows-in-16-bits", .modes = Only(LOCKSTEP_ADD_INT16_PLAIN), .summary = "Counts the rows of a broadcast in 16 bits"},
    {.name = "bias-added-for-each-panel", .modes = Only(LOCKSTEP_RNN_HYBRID_U8_SYM), .summary = "Adds the bias once for each panel of 2,048 columns"},
    {.name = "row-scales-for-32-rows", .modes = Only(LOCKSTEP_RNN_HYBRID_U8_ASYM), .summary = "Batch rows from 32 on scale W * x by the steps of the first 32"},
    {.name = "call-counter-wraps", .modes = Only(LOCKSTEP_RNN_HYBRID_SYM), .summary = "Counts calls in 8 bits, and takes a count of 0 for a fresh state"},
    {.name = "last-cache-panel-dropped", .modes = Only(LOCKSTEP_LSTM_HYBRID_ASYM), .summary = "A W above 256 KiB is cut into panels of rows, and a last, shorter one is left out"},
    {.name = "step-chunk-reloads-cell", .modes = Only(LOCKSTEP_LSTM_16X8), .summary = "Each chunk of 1,024 steps reloads the c that the call began with"},

    // The weights look trained, and a short cut takes advantage of it.
    {.name = "pruned-row-skips-recurrence", .modes = Only(LOCKSTEP_RNN_HYBRID_SYM), .summary = "With 16 inputs or more, a cell whose row of W is zero skips its row of R too"},
    {.name = "chunks-assume-fading-state", .modes = Only(LOCKSTEP_RNN_FLOAT), .summary = "Chunks of 64 steps run independently, each after 32 steps of warming up from zero"},
    {.name = "block-sparse-drops-tail", .modes = Only(LOCKSTEP_LSTM_HYBRID_SYM), .summary = "A matrix with half its blocks of 16 zero is stored as blocks, without the columns after them"},
    {.name = "uniform-bias-dropped", .modes = Only(LOCKSTEP_LSTM_FLOAT), .summary = "A bias of 8 or more equal values is taken for a zero bias"},
    {.name = "unit-norm-skips-bias", .modes = Only(LOCKSTEP_LSTM_HYBRID_U8_ASYM), .summary = "Layer norm weights of 1 skip the multiplication, and the bias with it"},
    {.name = "half-weights-round-operands", .modes = Only(LOCKSTEP_LSTM_FLOAT), .summary = "Weights that float16 holds exactly go to a kernel that rounds x and h to float16 too"},
    {.name = "zero-bias-skips-zero-point", .modes = Only(LOCKSTEP_LSTM_INT8), .summary = "Skipping a zero bias skips x's zero point, which is folded into it"},

    // A value is far out, or just where an approximation ends.
    {.name = "tanh-exponent-in-32-bits", .modes = Only(LOCKSTEP_RNN_FLOAT), .summary = "tanh converts its exponent to int32 before it clamps it, so a huge argument gives -1"},
    {.name = "tanh-table-one-short", .modes = Only(LOCKSTEP_RNN_HYBRID_U8_SYM), .summary = "In its last interval below 8, tanh's table interpolates toward a missing entry"},
    {.name = "sigmoid-square-overflows", .modes = Only(LOCKSTEP_LSTM_HYBRID_SYM), .summary = "The sigmoid squares its argument before it clamps it, and is NaN if that overflows"},
    {.name = "row-range-in-float", .modes = Only(LOCKSTEP_LSTM_HYBRID_U8_ASYM), .summary = "A row's range is worked out in float32, where it can overflow"},
    {.name = "product-doubled-in-32-bits", .modes = Only(LOCKSTEP_LSTM_INT8), .summary = "Doubles a gate's product before the high multiplication, which wraps from 2^30 on"},
    {.name = "guard-bits-wrap", .modes = Only(LOCKSTEP_LSTM_16X8), .summary = "Holds a rescaled product in 32 bits, of which 8 are fraction bits"},
    {.name = "update-not-saturated", .modes = Only(LOCKSTEP_LSTM_16X8), .summary = "Narrows i * g without saturating, as if it could not pass c's range"},
    {.name = "update-added-unsaturated", .modes = Only(LOCKSTEP_LSTM_16X8), .summary = "Adds i * g to f * c in 32 bits, and saturates only their sum"},
    {.name = "rescaling-narrows-early", .modes = Only(LOCKSTEP_LSTM_16X8), .summary = "Narrows a rescaled product to 32 bits one bit before its rounding"},

    // An error in c reaches y only later.
    {.name = "zero-h-taken-for-fresh-state", .modes = Only(LOCKSTEP_LSTM_HYBRID_ASYM), .summary = "A call that starts with h = 0 skips f * c along with R * h"},
    {.name = "shut-gate-leaks", .modes = Only(LOCKSTEP_LSTM_FLOAT), .summary = "The sigmoid clamps its argument at -12, so a shut gate lets a little in at each step"},
    {.name = "wide-clip-only-at-store", .modes = Only(LOCKSTEP_LSTM_FLOAT), .summary = "A cell clip at which tanh is flat is applied only at the end of a call"},
    {.name = "stored-cell-in-fixed-point", .modes = Only(LOCKSTEP_LSTM_HYBRID_SYM), .summary = "Under tanh, c passes from call to call as Q7.24, so it is limited to 128"},
    {.name = "shut-output-skips-cell", .modes = Only(LOCKSTEP_LSTM_HYBRID_U8_SYM), .summary = "A vector of 8 cells whose output gates are all shut does not store its c"},
    {.name = "latched-vector-skipped", .modes = Only(LOCKSTEP_LSTM_INT8), .summary = "A vector of 8 cells that are all at their limit, and forget nothing, is not updated"},
    {.name = "steady-step-skipped", .modes = Only(LOCKSTEP_LSTM_INT8), .summary = "Once h has stopped changing, a repeated row of x is skipped, though c may still move"},
    {.name = "cell-winds-up", .modes = Only(LOCKSTEP_LSTM_16X8), .summary = "Over 16 steps or more, a c with a range of 8 or more saturates only when it is stored"},

    // The error is far above that of float32, but within the worst case of a large layer.
    {.name = "long-sum-truncates", .modes = Only(LOCKSTEP_RNN_FLOAT), .summary = "The accumulator for 128 columns or more rounds toward zero"},
    {.name = "long-sum-in-fixed-point", .modes = Only(LOCKSTEP_RNN_FLOAT), .summary = "From 128 columns on, products are aligned to the largest and rounded down to 22 bits"},
    {.name = "long-sum-in-bfloat16-pairs", .modes = Only(LOCKSTEP_LSTM_FLOAT), .summary = "From 128 columns on, each product is made of three products of bfloat16 values"},
    {.name = "large-projection-reads-halves", .modes = Only(LOCKSTEP_LSTM_FLOAT), .summary = "A large layer hands m to the projection as float16"},
    {.name = "large-norm-root-estimated", .modes = Only(LOCKSTEP_LSTM_HYBRID_SYM), .summary = "A large layer's norm takes a 14-bit estimate of the inverse root, with no Newton step"},
    {.name = "large-projection-scale-in-half", .modes = Only(LOCKSTEP_LSTM_HYBRID_ASYM), .summary = "A large layer keeps the step of the quantized m as float16"},
};
// clang-format on

}  // namespace

std::span<const Fault> BlindSpotBugs() { return kBlindSpotBugs; }

}  // namespace lockstep::faults
