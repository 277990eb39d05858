#include "conformance/targets/worker/in_process.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <set>

#include "base/sanitized.h"
#include "conformance/targets/worker/guarded_memory.h"
#include "models/ops/instance.h"
#include "models/ops/view.h"
#include "models/recipe/recipe.h"
#include "reference/reference.h"

namespace lockstep {
namespace {

constexpr const char* kAdd = "add int8 a=[5] b=[5]";
constexpr const char* kRnn = "rnn float b=2 t=3 i=5 c=3";

// The reference kernels, with 10 bytes of each workspace and something done after each invoke.
using Extra = std::function<void(const lockstep_op& op, uint8_t* persistent, uint8_t* scratch)>;
Extra extra;

lockstep_port PortWith(Extra action = {}) {
  extra = std::move(action);
  return {.version = LOCKSTEP_PORT_VERSION,
          .query =
              [](const lockstep_op*, lockstep_sizes* sizes) {
                *sizes = {10, 10};
                return LOCKSTEP_OK;
              },
          .invoke =
              [](const lockstep_op* op, void* persistent, void* scratch, const char** path) {
                Situations seen;
                reference::Invoke(*op, {}, seen);
                if (extra)
                  extra(*op, static_cast<uint8_t*>(persistent), static_cast<uint8_t*>(scratch));
                *path = "the only path";
                return LOCKSTEP_OK;
              }};
}

Outcome RunOn(const lockstep_port& port, const std::string& recipe) {
  return InProcessTarget(port)->Run(RecipeCase(ParseRecipe(recipe)));
}

testing::AssertionResult Ends(const Outcome& outcome, Ending ending, const std::string& text = "") {
  return testing::AssertionResult(outcome.ending == ending &&
                                  outcome.message.find(text) != std::string::npos)
         << "ending " << static_cast<int>(outcome.ending) << ": " << outcome.message;
}

uint8_t* BytesOf(const lockstep_tensor& tensor) { return static_cast<uint8_t*>(tensor.data); }

std::vector<CallResult> WithoutAWorker(const Case& test) {
  Instance instance(test.model);
  std::vector<CallResult> results;
  for (const Call& call : test.calls) {
    instance.Apply(call);
    Situations seen;
    reference::Invoke(instance.View(), {}, seen);
    results.push_back(instance.Result());
  }
  return results;
}

TEST(InProcess, EveryKindOfCallGivesWhatTheKernelsGiveDirectly) {
  const auto target = InProcessTarget(PortWith());
  for (const std::string recipe : {
           "add int8 a=[2,1,3] b=[4,1] const=b calls=run,run",
           "add int64 a=[7] b=[7] in_place=b calls=run,again",
           "add float16 a=[?3,2] b=[2] calls=run,resize,resize",
           "add int32 a=[0,2] b=[]",
           "add float32 a=[70000] b=[70000]",
           "rnn hybrid-asym b=2 t=3 i=5 c=3 fed_weights calls=warm,weights,reset",
           "lstm int8 b=2 t=?3 i=5 c=3 o=2 peephole layer_norm calls=run,resize,reset,warm",
       }) {
    for (const char* memory : {" memory=end", " memory=start", " memory=odd"}) {
      const Case test = RecipeCase(ParseRecipe(recipe + memory));
      const Outcome outcome = target->Run(test);
      EXPECT_TRUE(Ends(outcome, Ending::kCompleted)) << test.name;
      EXPECT_TRUE(outcome.calls == WithoutAWorker(test)) << test.name;
      EXPECT_EQ(outcome.paths, std::vector<std::string>{"the only path"});
    }
  }
}

TEST(InProcess, BugsThatDoNotCrashAreNamed) {
  using Op = const lockstep_op&;
  const struct {
    std::string recipe;
    Extra bug;
    Ending ending;
    const char* text;
  } rows[] = {
      {kAdd + std::string(" memory=start"), [](Op op, auto...) { BytesOf(op.add.y)[7] = 0; },
       Ending::kStrayWrite, "byte 3 past the end of y (5 bytes)"},
      {kAdd, [](Op op, auto...) { BytesOf(op.add.y)[-2] = 0; }, Ending::kStrayWrite,
       "byte 2 before the start of y"},
      {kAdd, [](Op, uint8_t* kept, auto) { kept[10] = 0; }, Ending::kStrayWrite, "of persistent"},
      {kAdd, [](Op, auto, uint8_t* scratch) { scratch[10] = 0; }, Ending::kStrayWrite, "scratch"},
      // One element too many, computed from what lies past the inputs.
      {"add float32 a=[5] b=[5] memory=start",
       [](Op op, auto...) { std::memcpy(BytesOf(op.add.y) + 20, BytesOf(op.add.a) + 20, 4); },
       Ending::kStrayWrite, "past the end of y"},
      {kAdd, [](Op op, auto...) { ++BytesOf(op.add.b)[4]; }, Ending::kInputChanged,
       "element 4 of its input b"},
      {kRnn, [](Op op, auto...) { ++BytesOf(op.rnn.r)[9]; }, Ending::kInputChanged,
       "element 2 of its constant R"},
      {kAdd, [](Op op, auto, uint8_t* scratch) { BytesOf(op.add.y)[1] += *scratch; },
       Ending::kNotRepeatable, "at element 1"},
      {kAdd, [](Op op, uint8_t* kept, auto) { BytesOf(op.add.y)[3] += *kept; },
       Ending::kNotRepeatable, "at element 3"},
      {kRnn, [](Op op, auto, uint8_t* scratch) { std::memcpy(op.sequence.h.data, scratch, 4); },
       Ending::kNotRepeatable, "h was left unwritten at element 0"},
  };
  for (const auto& row : rows) {
    if (kUnderAsan && row.ending == Ending::kStrayWrite) continue;  // there, these crash
    EXPECT_TRUE(Ends(RunOn(PortWith(row.bug), row.recipe), row.ending, row.text)) << row.text;
  }
}

TEST(InProcess, AnOutputThatIsNeverWrittenShowsInEveryType) {
  lockstep_port port = PortWith();
  port.invoke = [](auto...) { return LOCKSTEP_OK; };
  for (const std::string mode : {"float32", "float16", "int64", "int16", "uint8"}) {
    EXPECT_TRUE(Ends(RunOn(port, "add " + mode + " a=[3] b=[3]"), Ending::kNotRepeatable,
                     "y was left unwritten at element 0 of 3"));
  }
}

TEST(InProcess, NansNeedNotRepeatTheirBits) {
  uint32_t nan = 0x7fc00000;
  const lockstep_port port =
      PortWith([&](const lockstep_op& op, auto...) { Values<uint32_t>(op.add.y)[0] = ++nan; });
  EXPECT_TRUE(Ends(RunOn(port, "add float32 a=[3] b=[3]"), Ending::kCompleted));
}

TEST(InProcess, DataHasTheDeclaredAlignmentAndNoMore) {
  if (kUnderAsan) GTEST_SKIP() << "heap blocks have the allocator's alignment";
  for (const size_t declared : {0, 16, 4096}) {
    std::set<size_t> found;
    lockstep_port port = PortWith([&](const lockstep_op& op, auto...) {
      for (const void* data : {op.sequence.x.data, op.sequence.y.data, op.rnn.w.data}) {
        found.insert(size_t{1} << __builtin_ctzl(reinterpret_cast<uintptr_t>(data)));
      }
    });
    port.alignment = declared;
    RunOn(port, kRnn + std::string(" memory=odd"));
    EXPECT_EQ(found, std::set{std::max(declared, sizeof(float))});
  }
}

TEST(InProcess, DeclaredOverreadMayBeReadButNotWritten) {
  bool writes = false;
  lockstep_port port = PortWith([&](const lockstep_op& op, auto...) {
    volatile uint8_t& last = BytesOf(op.add.a)[op.add.a.count + 15];
    const uint8_t value = last;
    if (writes) last = ~value;
  });
  port.overread = 16;
  EXPECT_TRUE(Ends(RunOn(port, kAdd), Ending::kCompleted));
  writes = true;
  EXPECT_TRUE(Ends(RunOn(port, kAdd), Ending::kStrayWrite, "byte 16 past the end of a"));
}

TEST(InProcess, EachCallSeesOnlyTheDataThatTheHeaderPromises) {
  static std::string seen;
  static constexpr auto note = [](const char* call, const lockstep_op* op) {
    seen += call;
    seen += op->rnn.w.data ? "W" : "";
    seen += op->sequence.h.data ? "h" : "";
    seen += op->sequence.x.data || op->sequence.y.data ? "xy" : "";
    return LOCKSTEP_OK;
  };
  const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .query = [](const lockstep_op* op, auto...) { return note(" query:", op); },
      .prepare = [](const lockstep_op* op, auto...) { return note(" prepare:", op); },
      .invoke = [](const lockstep_op* op, auto...) { return note(" invoke:", op); },
      .reset = [](const lockstep_op* op, auto...) { return note(" reset:", op); }};
  RunOn(port, "rnn float b=1 t=?2 i=2 c=2 calls=run,resize");
  const std::string pass = " query: prepare:W reset:Wh invoke:Whxy query: prepare:W invoke:Whxy";
  EXPECT_EQ(seen, pass + pass);
}

TEST(InProcess, InPlaceSharesTheBuffer) {
  bool shared = false;
  RunOn(PortWith([&](const lockstep_op& op, auto...) { shared = op.add.y.data == op.add.b.data; }),
        kAdd + std::string(" in_place=b"));
  EXPECT_TRUE(shared);
}

TEST(InProcess, HiddenStateIsSkippedAndCannotBeSet) {
  lockstep_port port = PortWith();
  port.hidden_state = 1;
  port.reset = [](const lockstep_op* op, void*) {
    std::ranges::fill(Values<float>(op->sequence.h), 0);
    return LOCKSTEP_OK;
  };
  const Outcome outcome = RunOn(port, kRnn);
  EXPECT_TRUE(Ends(outcome, Ending::kCompleted));
  EXPECT_EQ(outcome.skipped, std::vector<std::string>{"read h"});
  EXPECT_FALSE(outcome.calls.at(0).states.at(0));
  EXPECT_TRUE(Ends(RunOn(port, kRnn + std::string(" calls=warm")), Ending::kDeclined, "written"));
  EXPECT_TRUE(Ends(RunOn(port, "rnn float t=?2 calls=run,resize"), Ending::kDeclined, "resize"));
}

TEST(InProcess, AnInvalidModelNeverReachesThePort) {
  lockstep_port port = PortWith();
  port.query = [](auto...) { return ADD_FAILURE(), LOCKSTEP_OK; };
  Case test = RecipeCase(ParseRecipe(kRnn));
  test.model.inputs.pop_back();
  EXPECT_TRUE(Ends(InProcessTarget(port)->Run(test), Ending::kError, "invalid model"));
}

TEST(InProcess, AnAbsurdWorkspaceIsRefused) {
  lockstep_port port = PortWith();
  port.query = [](auto, lockstep_sizes* sizes) { return sizes->scratch = -1, LOCKSTEP_OK; };
  EXPECT_TRUE(Ends(RunOn(port, kAdd), Ending::kError, "bytes of scratch memory"));
}

// Ports are compiled against a copy of the header, so what version 1 had stays where it was.
TEST(PortHeader, APortOfVersion1StillFits) {
  const std::vector<size_t> layout = {
      sizeof(lockstep_tensor),           sizeof(lockstep_gate),
      offsetof(lockstep_op, sequence),   offsetof(lockstep_op, rnn),
      offsetof(lockstep_op, lstm),       offsetof(lockstep_op, derived),
      offsetof(lockstep_derived, dense), offsetof(lockstep_port, reset)};
  EXPECT_EQ(layout, (std::vector<size_t>{72, 368, 224, 464, 832, 2544, 232, 104}));

  lockstep_port port = *reference::Port();
  port.version = 1;
  port.reentrant = 1;  // whatever lies behind its shorter struct
  const std::unique_ptr<Target> target = InProcessTarget(port);
  EXPECT_EQ(target->info().capabilities().reentrancy, Reentrancy::kNone);
  EXPECT_EQ(target->Run(RecipeCase(ParseRecipe("lstm float c=3"))).ending, Ending::kCompleted);
}

}  // namespace
}  // namespace lockstep
