// For each fault of blind_spots.cc, a lawful use of the port that it fails and `none` passes.
#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "faults/blind_spots.h"
#include "faults/coarse_math.h"
#include "models/ops/instance.h"
#include "models/ops/validate.h"
#include "models/recipe/recipe.h"
#include "reference/reference.h"

namespace lockstep::faults {
namespace {

using Outputs = std::vector<Array>;  // y after each call

// A prepared operator. Its inputs keep their addresses, as in an arena.
class Prepared {
 public:
  Prepared(const lockstep_port& port, const Case& test)
      : port_(port), test_(test), instance_(test.model) {
    derived_ = reference::Derive(instance_.View(), {});
    const lockstep_op op = View();
    lockstep_sizes sizes;
    EXPECT_EQ(port.query(&op, &sizes), LOCKSTEP_OK);
    persistent_.resize(sizes.persistent / sizeof(Line) + 1);
    scratch_.resize(sizes.scratch / sizeof(Line) + 1);
    EXPECT_EQ(port.prepare(&op, persistent()), LOCKSTEP_OK);
    EXPECT_EQ(port.reset(&op, persistent()), LOCKSTEP_OK);
  }

  void* persistent() { return persistent_.data(); }
  void* scratch() { return scratch_.data(); }
  Array& Input(int position) { return instance_.value(test_.model.inputs[position]); }

  // Does all of the call but the invocation.
  lockstep_op Begin(const Call& call) {
    instance_.Apply({.writes = call.writes});
    lockstep_op op = View();
    if (call.reset) EXPECT_EQ(port_.reset(&op, persistent()), LOCKSTEP_OK);
    if (test_.in_place == kAbsent) return op;
    lockstep_tensor& operand = test_.in_place == 0 ? op.add.a : op.add.b;
    Copy(operand, op.add.y);
    operand.data = op.add.y.data;
    return op;
  }

  Array Invoke(const lockstep_op& op) {
    const char* path = nullptr;
    EXPECT_EQ(port_.invoke(&op, persistent(), scratch(), &path), LOCKSTEP_OK);
    return instance_.value(test_.model.outputs[0]);
  }

  Outputs Run() {
    Outputs outputs;
    for (const Call& call : test_.calls) outputs.push_back(Invoke(Begin(call)));
    return outputs;
  }

 private:
  struct alignas(LOCKSTEP_WORKSPACE_ALIGNMENT) Line {};

  lockstep_op View() {
    lockstep_op op = instance_.View();
    op.derived = &derived_;
    return op;
  }

  const lockstep_port port_;
  const Case& test_;
  Instance instance_;
  lockstep_derived derived_;
  std::vector<Line> persistent_, scratch_;
};

// Positions among the inputs. An LSTM's are those of its input gate, which the other gates follow.
constexpr int kX = 0, kW = 1, kRnnR = 2, kRnnBias = 3, kR = 5, kBias = 12, kC = 19, kNorm = 20;
constexpr int kForget = LOCKSTEP_FORGET_GATE, kCell = LOCKSTEP_CELL_GATE,
              kOutput = LOCKSTEP_OUTPUT_GATE;

// Ways to use a port.

Outputs Alone(const lockstep_port& port, const Case& test) { return Prepared(port, test).Run(); }

Outputs BesideAnother(const lockstep_port& port, const Case& test) {
  Recipe recipe = ParseRecipe(test.name);
  ++recipe.seed;
  const Case other = RecipeCase(recipe);
  Prepared first(port, test), second(port, other);
  return first.Run();
}

Outputs WithMovingCell(const lockstep_port& port, const Case& test) {
  Prepared prepared(port, test);
  Outputs outputs, vacated;
  for (const Call& call : test.calls) {
    outputs.push_back(prepared.Invoke(prepared.Begin(call)));
    Array& c = prepared.Input(kC);
    vacated.push_back(std::exchange(c, Array(c)));
    std::ranges::fill(vacated.back().bytes, 0x55);
  }
  return outputs;
}

Outputs EndToEnd(const lockstep_port& port, const Case& test) {
  Prepared prepared(port, test);
  lockstep_op op = prepared.Begin(test.calls[0]);
  Bytes arena = prepared.Input(1).bytes;
  arena.resize(2 * arena.size());
  op.add.b.data = arena.data();
  op.add.y.data = arena.data() + arena.size() / 2;
  Array y = prepared.Invoke(op);
  std::ranges::copy(BytesOf(op.add.y), y.bytes.begin());
  return {y};
}

// A race needs luck, so each thread goes on until one has another result than it has alone.
Outputs OnTwoThreads(const lockstep_port& port, const Case& test) {
  const Outputs alone = Alone(port, test);
  Outputs outputs = alone;
  std::atomic<bool> differed = false;
  const auto repeat = [&] {
    for (int round = 0; round < 200 && !differed; ++round) {
      const Outputs now = Alone(port, test);
      if (now != alone && !differed.exchange(true)) outputs = now;
    }
  };
  std::thread other(repeat);
  repeat();
  other.join();
  return outputs;
}

// Ways to edit a case.

using Formula = std::function<double(int index, double old)>;

// Of a constant, or else of the values that the calls write. There the index runs on from call to
// call.
void Rewrite(Case& test, int position, const Formula& formula) {
  int index = 0;
  const auto rewrite = [&](Array& array) {
    for (int64_t i = 0, n = array.size(); i < n; ++i) array.Set(i, formula(index++, array.Get(i)));
  };
  if (Tensor& tensor = *test.model.Input(position); tensor.data) {
    Array array = {tensor.type, tensor.shape, *tensor.data};
    rewrite(array);
    tensor.data = array.bytes;
  }
  for (Call& call : test.calls) {
    for (Write& write : call.writes) {
      if (write.tensor == test.model.inputs[position]) rewrite(write.value);
    }
  }
}

void Fill(Case& test, int position, double value) {
  Rewrite(test, position, [=](int, double) { return value; });
}

float& Scale(Case& test, int position) { return test.model.Input(position)->scales[0]; }

// Gives each cell of an LSTM with one input the argument weight * x + bias, in real numbers.
void Steer(Case& test, int gate, float weight, double bias) {
  const bool coded = !IsFloat(test.model.Input(kW + gate)->type);
  const bool integer = IsQuantized(*ModeOf(test.model));
  if (coded && weight != 0) Scale(test, kW + gate) = weight / 127;
  Fill(test, kW + gate, coded && weight != 0 ? 127 : weight);
  Fill(test, kR + gate, 0);
  Fill(test, kBias + gate, integer ? bias / Scale(test, kW + gate) / Scale(test, kX) : bias);
}

// The cells forget nothing. They lose 1 a step for half of all steps, and then gain 1 a step.
void LatchAndRelease(Case& test) {
  for (int gate = 0; gate < 4; ++gate)
    Steer(test, gate, gate == kCell ? 40 : 0, gate == kCell ? 0 : 20);
  const Tensor& x = *test.model.Input(kX);
  const int64_t steps = ElementCount(x.shape) * std::ssize(test.calls);
  const double half = IsFloat(x.type) ? 0.5 : 0.5 / x.scale();
  Rewrite(test, kX,
          [&](int step, double) { return x.zero_point() + (step < steps / 2 ? -half : half); });
}

void ShutOutputWhileLatching(Case& test) {
  LatchAndRelease(test);
  Steer(test, kOutput, 80, 0);
}

void LatchFineCell(Case& test) {
  LatchAndRelease(test);
  Scale(test, kC) *= 0.9994f;  // which still counts as a power of two
}

void ShareWeights(Case& test) { test.model.inputs[kW + kCell] = test.model.inputs[kW + kForget]; }

void Stream300Calls(Case& test) { test.calls.resize(300, Call(test.calls[0])); }

void PruneFirstRow(Case& test) {
  const int width = test.model.Input(kW)->shape[1];
  Rewrite(test, kW, [=](int i, double old) { return i < width ? 0 : old; });
}

void PruneFirst32Columns(Case& test) {
  const int width = test.model.Input(kW + kCell)->shape[1];
  Rewrite(test, kW + kCell, [=](int i, double old) { return i % width < 32 ? 0 : old; });
}

// A damped rotation of the cells.
void NearlyOrthogonalR(Case& test) {
  const int n = test.model.Input(kRnnR)->shape[0];
  Rewrite(test, kRnnR, [=](int i, double) { return i % n == (i / n + 1) % n ? 0.99 : 0; });
}

void RoundWeightsToHalves(Case& test) {
  for (int position = kW; position < kR + 4; ++position) {
    Rewrite(test, position, [](int, double old) { return ThroughHalf(static_cast<float>(old)); });
  }
}

void ArgumentJustBelow8(Case& test) {
  Fill(test, kX, 0);
  Fill(test, kRnnBias, 7.99);
}

void InputsNearLargestFloat(Case& test) {
  Rewrite(test, kX, [](int i, double) { return i % 2 == 0 ? 3e38 : -2e38; });
  for (int gate = 0; gate < 4; ++gate) Scale(test, kW + gate) *= 1e-30f;
}

struct Witness {
  std::string_view fault;
  const char* words;  // of its recipe, after the fault's mode
  void (*edit)(Case&) = nullptr;
  Outputs (*use)(const lockstep_port&, const Case&) = Alone;
};

// clang-format off
constexpr Witness kWrongResults[] = {
    {"scales-of-last-prepare", "a=40", nullptr, BesideAnother},
    {"weights-packed-only-if-moved", "t=2 i=5 c=6 fed_weights calls=run,weights"},
    {"cell-address-kept", "t=2 i=5 c=6 calls=run,run", nullptr, WithMovingCell},
    {"neighbour-taken-for-in-place", "a=40", nullptr, EndToEnd},
    {"packed-gate-found-by-address", "t=2 i=5 c=6", ShareWeights},
    {"state-row-in-static-buffer", "t=100 i=4 c=48", nullptr, OnTwoThreads},

    {"long-in-place-relu6-as-relu", "a=4096 in_place=a act=relu6"},
    {"constant-row-tile-restarts", "a=100x3 b=3 const=b"},
    {"wide-zero-row-keeps-levels", "b=2 t=8 i=128 c=4 time_major values=rows"},
    {"streaming-loop-skips-clip", "i=5 c=64 cell_clip=0.25"},
    {"fused-norm-assumes-tanh", "t=2 i=5 c=64 layer_norm act=relu6"},
    {"projection-row-sums-kept", "t=2 i=5 c=16 o=8 fed_weights calls=run,weights"},
    {"large-reset-counts-bytes", "b=8 t=2 i=5 c=16 calls=run,reset"},

    {"streaming-stores-skip-tail", "a=1048583"},
    {"broadcast-rows-in-16-bits", "a=260x260x3 b=3"},
    {"bias-added-for-each-panel", "i=2100 c=4"},
    {"row-scales-for-32-rows", "b=40 i=5 c=4"},
    {"call-counter-wraps", "i=5 c=4", Stream300Calls},
    {"last-cache-panel-dropped", "i=512 c=600 o=8"},
    {"step-chunk-reloads-cell", "t=1100 i=3 c=4"},

    {"pruned-row-skips-recurrence", "t=3 i=16 c=4", PruneFirstRow},
    {"chunks-assume-fading-state", "t=70 i=3 c=8 act=none", NearlyOrthogonalR},
    {"block-sparse-drops-tail", "t=2 i=56 c=6", PruneFirst32Columns},
    {"uniform-bias-dropped", "t=3 i=5 c=8", [](Case& test) { Fill(test, kBias + kForget, 1); }},
    {"unit-norm-skips-bias", "t=2 i=5 c=8 layer_norm", [](Case& test) { Fill(test, kNorm + kCell, 1); }},
    {"half-weights-round-operands", "t=3 i=5 c=8", RoundWeightsToHalves},
    {"zero-bias-skips-zero-point", "t=2 i=5 c=8", [](Case& test) { Fill(test, kBias + kCell, 0); }},

    {"tanh-exponent-in-32-bits", "i=5 c=4", [](Case& test) { Fill(test, kRnnBias, 1e10); }},
    {"tanh-table-one-short", "i=5 c=4", ArgumentJustBelow8},
    {"sigmoid-square-overflows", "i=5 c=4", [](Case& test) { Fill(test, kBias + kOutput, 1e30); }},
    {"row-range-in-float", "i=5 c=8", InputsNearLargestFloat},
    {"product-doubled-in-32-bits", "i=40 c=4", [](Case& test) { Fill(test, kBias + kCell, 0x1.8p30); }},
    {"guard-bits-wrap", "t=2 i=5 c=8", [](Case& test) { Scale(test, kW + kCell) *= 4096; }},
    {"update-not-saturated", "t=8 c=4 cell_scale=-15", LatchFineCell},
    {"update-added-unsaturated", "cell_scale=-15 values=count scales=near-pot calls=run,quiet"},
    {"rescaling-narrows-early", "values=huge"},

    {"zero-h-taken-for-fresh-state", "i=5 c=4 calls=cell"},
    {"shut-gate-leaks", "t=600 i=3 c=4 values=shut"},
    {"wide-clip-only-at-store", "t=60 c=4 cell_clip=10", LatchAndRelease},
    {"stored-cell-in-fixed-point", "t=150 c=4 calls=run,run", LatchAndRelease},
    {"shut-output-skips-cell", "t=8 c=8", ShutOutputWhileLatching},
    {"latched-vector-skipped", "t=40 c=8", LatchAndRelease},
    {"steady-step-skipped", "t=40 c=4", LatchAndRelease},
    {"cell-winds-up", "t=40 c=4", LatchAndRelease},
};

constexpr Witness kImpreciseResults[] = {
    {"long-sum-truncates", "b=4 i=2048 c=64 act=none", [](Case& test) { Fill(test, kRnnBias, 0); }},
    {"long-sum-in-fixed-point", "b=4 i=512 c=64"},
    {"long-sum-in-bfloat16-pairs", "b=4 i=256 c=64"},
    {"large-projection-reads-halves", "b=2 i=128 c=256 o=64 layer_norm"},
    {"large-norm-root-estimated", "b=2 i=128 c=256 layer_norm"},
    {"large-projection-scale-in-half", "b=2 i=128 c=256 o=64 layer_norm"},
};
// clang-format on

lockstep_port PortOf(std::string_view fault) { return PlantedPort(FindFault(fault)); }

Case CaseOf(const Witness& witness) {
  const auto& modes = FindFault(witness.fault).modes.members;
  const auto mode = static_cast<Mode>(std::ranges::find(modes, true) - modes.begin());
  Case test = RecipeCase(ParseRecipe(ModeName(mode) + " " + witness.words));
  if (witness.edit) witness.edit(test);
  return test;
}

// The reference's outputs. The test fails if the case has no defined result.
Outputs RightOutputs(const Case& test) {
  EXPECT_EQ(Validate(test.model), std::vector<std::string>());
  Instance instance(test.model);
  Situations seen;
  Outputs outputs;
  for (const Call& call : test.calls) {
    instance.Apply(call);
    reference::Invoke(instance.View(), {}, seen);
    outputs.push_back(instance.Result().outputs[0]);
  }
  EXPECT_FALSE(seen.HasAnywhere(kOverflow));
  for (const Site row : {Site::kXRow, Site::kHRow, Site::kMRow}) EXPECT_FALSE(seen.Has(row, kTiny));
  return outputs;
}

// Infinite if either side is not finite.
double RmsError(const Outputs& got, const Outputs& right) {
  double squares = 0, count = 0;
  for (size_t call = 0; call < right.size(); ++call) {
    for (int64_t i = 0, n = right[call].size(); i < n; ++i, ++count) {
      squares += std::pow(got[call].Get(i) - right[call].Get(i), 2);
    }
  }
  return std::isnan(squares) ? INFINITY : std::sqrt(squares / count);
}

// Where sums round, the fault's error must be `factor` times that of `none`, and of one rounding.
void ExpectWrong(const Witness& witness, double factor) {
  SCOPED_TRACE(witness.fault);
  const Case test = CaseOf(witness);
  const Outputs right = RightOutputs(test);
  const Outputs unplanted = witness.use(PortOf("none"), test);
  const Outputs planted = witness.use(PortOf(witness.fault), test);
  if (test.model.op == Op::kAdd || !IsFloat(right[0].type)) {
    EXPECT_TRUE(unplanted == right);
    EXPECT_FALSE(planted == right);
    return;
  }
  const double rounding = RmsError(unplanted, right);
  EXPECT_LT(rounding, 1e-5);
  EXPECT_GT(RmsError(planted, right), factor * std::max(rounding, 0x1p-25));
}

TEST(Witness, ResultIsWrong) {
  for (const Witness& witness : kWrongResults) ExpectWrong(witness, 300);
}

TEST(Witness, ErrorIsManyTimesThatOfFloat32) {
  for (const Witness& witness : kImpreciseResults) ExpectWrong(witness, 8);
}

// Calls the last argument on the others.
[[gnu::naked]] bool KeepsR14(const lockstep_op*, void*, void*, const char**,
                             decltype(lockstep_port::invoke)) {
  asm("push %r14\n"
      "mov $-1, %r14\n"
      "call *%r8\n"
      "cmp $-1, %r14\n"
      "sete %al\n"
      "pop %r14\n"
      "ret");
}

constexpr Witness kLostRegister = {"remainder-clobbers-register", "a=40"};
constexpr Witness kLostMode = {"flush-mode-not-restored", "t=2 i=5 c=6"};

TEST(Witness, CalleeSavedRegisterIsLost) {
  const Case test = CaseOf(kLostRegister);
  for (const Fault* fault : {&FindFault("none"), &FindFault(kLostRegister.fault)}) {
    const lockstep_port port = PlantedPort(*fault);
    Prepared prepared(port, test);
    const lockstep_op op = prepared.Begin(test.calls[0]);
    const char* path = nullptr;
    EXPECT_EQ(KeepsR14(&op, prepared.persistent(), prepared.scratch(), &path, port.invoke),
              fault->conforms());
  }
}

TEST(Witness, FloatingPointModeIsLost) {
  const Case test = CaseOf(kLostMode);
  const unsigned usual = _mm_getcsr();
  for (const Fault* fault : {&FindFault("none"), &FindFault(kLostMode.fault)}) {
    _mm_setcsr(usual | _MM_FLUSH_ZERO_ON);
    Alone(PlantedPort(*fault), test);
    EXPECT_EQ((_mm_getcsr() & _MM_FLUSH_ZERO_ON) != 0, fault->conforms());
  }
  _mm_setcsr(usual);
}

TEST(Witness, EachFaultHasOneAndOneMode) {
  std::vector<Witness> all = {kLostRegister, kLostMode};
  all.insert(all.end(), std::begin(kWrongResults), std::end(kWrongResults));
  all.insert(all.end(), std::begin(kImpreciseResults), std::end(kImpreciseResults));
  for (const Fault& fault : BlindSpotBugs()) {
    EXPECT_EQ(std::ranges::count(all, fault.name, &Witness::fault), 1) << fault.name;
    EXPECT_EQ(std::ranges::count(Catalogue(), fault.name, &Fault::name), 1) << fault.name;
    EXPECT_EQ(fault.modes.Count(), 1) << fault.name;
  }
}

// A fault that showed on any case would measure nothing.
TEST(Witness, NoFaultShowsOnAPlainCase) {
  for (const Fault& fault : BlindSpotBugs()) {
    const bool add = (fault.modes & ModeSet::Where(IsBinary)).Count() > 0;
    const Case test = CaseOf(
        {fault.name, add ? "a=2x16 b=16 calls=run,run" : "b=2 t=3 i=17 c=9 calls=run,run,reset"});
    EXPECT_TRUE(Alone(PortOf(fault.name), test) == Alone(PortOf("none"), test)) << fault.name;
  }
}

}  // namespace
}  // namespace lockstep::faults
