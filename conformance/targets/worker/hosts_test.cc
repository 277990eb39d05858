// Each host exposes the ports that rely on what the header does not promise, and no others.
#include <gtest/gtest.h>

#include <atomic>
#include <cfenv>
#include <cstring>
#include <functional>
#include <set>
#include <thread>
#include <utility>

#include "base/sanitized.h"
#include "conformance/targets/worker/guarded_memory.h"
#include "conformance/targets/worker/in_process.h"
#include "models/ops/view.h"
#include "models/recipe/recipe.h"
#include "reference/reference.h"

namespace lockstep {
namespace {

// What a port saw in its first invoke. It lies in persistent memory.
struct First {
  bool is_set;
  void *a, *h, *scratch;
  const lockstep_op* prepared_with;
};

// The reference kernels. `is_wrong` says when to spoil their output.
using Trigger = std::function<bool(const lockstep_op& op, const First& first, void* scratch)>;
Trigger is_wrong;
std::atomic<const void*> last_prepared;

lockstep_port PortWrongIf(Trigger trigger) {
  is_wrong = std::move(trigger);
  return {.version = LOCKSTEP_PORT_VERSION,
          .query =
              [](const lockstep_op*, lockstep_sizes* sizes) {
                *sizes = {sizeof(First), 10};
                return LOCKSTEP_OK;
              },
          .prepare =
              [](const lockstep_op* op, void* persistent) {
                last_prepared = new (persistent) First{.prepared_with = op};
                return LOCKSTEP_OK;
              },
          .invoke =
              [](const lockstep_op* op, void* persistent, void* scratch, const char**) {
                First& first = *static_cast<First*>(persistent);
                if (!first.is_set)
                  first = {true, op->add.a.data, op->sequence.h.data, scratch, first.prepared_with};
                Situations seen;
                reference::Invoke(*op, {}, seen);
                void* const y = op->add.y.present ? op->add.y.data : op->sequence.y.data;
                if (is_wrong(*op, first, scratch)) ++*static_cast<uint8_t*>(y);
                return LOCKSTEP_OK;
              }};
}

// The hosts on which the port does not complete the recipe, or gives other bits than on a plain
// one.
std::string ExposedBy(const lockstep_port& port, const std::string& recipe) {
  const auto target = InProcessTarget(port);
  const Outcome plain = target->Run(RecipeCase(ParseRecipe(recipe)));
  std::string hosts;
  for (const std::string_view host : kHostNames) {
    const Outcome outcome =
        target->Run(RecipeCase(ParseRecipe(recipe + " host=" + std::string(host))));
    if (outcome.ending != Ending::kCompleted || !outcome.second_calls.empty() ||
        outcome.calls != plain.calls)
      hosts.append(hosts.empty() ? "" : " ").append(host);
  }
  return hosts;
}

constexpr char kAdd[] = "add int8 a=[5] b=[5] calls=run,run";
constexpr char kLstm[] = "lstm int8 b=2 t=3 i=5 c=3 calls=run,run";

TEST(Hosts, ARightPortGivesTheSameOnAll) {
  for (const int reentrant : {0, 1}) {
    for (const size_t alignment : {0, 64}) {
      lockstep_port port = PortWrongIf([](auto&&...) { return false; });
      port.reentrant = reentrant;
      port.alignment = alignment;
      for (const char* recipe : {
               "add int64 a=[7] b=[7] in_place=b calls=run,again",
               "add float16 a=[?3,2] b=[2] const=b calls=run,resize,resize",
               "add int8 a=[5,1] b=[1,5] shared",
               "add int32 a=[0,2] b=[]",
               "rnn hybrid-asym b=2 t=3 i=3 c=3 fed_weights calls=warm,weights,reset",
               "rnn hybrid-sym b=2 t=3 i=3 c=3 shared calls=run,run",
               "lstm int8 b=2 t=?3 i=5 c=3 o=2 peephole layer_norm calls=run,resize,reset,warm",
               "bilstm float b=2 t=3 i=5 c=3 aux merge_outputs memory=odd calls=run,quiet",
           }) {
        EXPECT_EQ(ExposedBy(port, recipe), "") << recipe;
      }
    }
  }
}

TEST(Hosts, AnotherOperatorExposesAStatic) {
  const auto port =
      PortWrongIf([](auto&, const First& own, auto) { return last_prepared != &own; });
  EXPECT_EQ(ExposedBy(port, kAdd), "twin decoy");
  EXPECT_EQ(ExposedBy(port, kLstm), "twin decoy");
}

TEST(Hosts, AnArenaExposesACacheByAddress) {
  int calls = 0;
  const auto port = PortWrongIf([&](const lockstep_op& op, const First& first, auto) {
    return ++calls % 2 == 0 && op.add.a.data == first.a &&
           op.add.b.data == Values<int8_t>(op.add.a).data() + 5;
  });
  EXPECT_EQ(ExposedBy(port, kAdd), "arena");
}

TEST(Hosts, AnArenaLetsEqualOperandsShareTheirData) {
  const auto port =
      PortWrongIf([](const lockstep_op& op, auto...) { return op.add.a.data == op.add.b.data; });
  EXPECT_EQ(ExposedBy(port, "add int8 a=[5,1] b=[1,5] shared"), "arena");
  EXPECT_EQ(ExposedBy(port, "add int8 a=[5,1] b=[1,5]"), "");
}

TEST(Hosts, MovingExposesKeptPointers) {
  EXPECT_EQ(ExposedBy(PortWrongIf([](auto&, const First& first, void* scratch) {
                        return scratch != first.scratch;
                      }),
                      kAdd),
            "moving");
  EXPECT_EQ(ExposedBy(PortWrongIf([](const lockstep_op& op, const First& first, auto) {
                        return op.sequence.h.data != first.h;
                      }),
                      kLstm),
            "moving");
  EXPECT_EQ(ExposedBy(PortWrongIf([](const lockstep_op& op, const First& first, auto) {
                        return &op != first.prepared_with;
                      }),
                      kAdd),
            "moving");
}

TEST(Hosts, AnotherModeExposesAPortThatSetsTheUsualOne) {
  EXPECT_EQ(
      ExposedBy(PortWrongIf([](auto&&...) { return std::fesetround(FE_TONEAREST) != 0; }), kAdd),
      "twin decoy");
}

TEST(Hosts, AnotherModeExposesAPrepareThatSetsTheUsualOne) {
  lockstep_port port = PortWrongIf([](auto&&...) { return false; });
  port.prepare = [](const lockstep_op*, void* persistent) {
    new (persistent) First{};
    return std::fesetround(FE_TONEAREST) == 0 ? LOCKSTEP_OK : LOCKSTEP_ERROR;
  };
  EXPECT_EQ(ExposedBy(port, kAdd), "strict moving");
}

TEST(Hosts, EachOperandIsAtTimesTheOnlyOneThatIsNotAligned) {
  if (kUnderAsan) GTEST_SKIP() << "heap blocks have the allocator's alignment";
  std::set<std::string> alone;
  const auto target = InProcessTarget(PortWrongIf([&](const lockstep_op& op, auto...) {
    std::string names;
    for (const auto& [name, tensor] : {std::pair{'a', op.add.a}, {'b', op.add.b}, {'y', op.add.y}})
      names.append(reinterpret_cast<uintptr_t>(tensor.data) % 16 != 0, name);
    if (names.size() == 1) alone.insert(names);
    return false;
  }));
  for (int seed = 0; seed < 32; ++seed)
    target->Run(RecipeCase(ParseRecipe("add int8 a=16 host=strict seed=" + std::to_string(seed))));
  EXPECT_EQ(alone, (std::set<std::string>{"a", "b", "y"}));
}

TEST(Hosts, WhatAPortThrowsIsItsOwnError) {
  const auto target =
      InProcessTarget(PortWrongIf([](auto&&...) -> bool { throw std::bad_alloc(); }));
  EXPECT_EQ(target->Run(RecipeCase(ParseRecipe(kAdd))).ending, Ending::kError);
}

TEST(Hosts, OnlyAReentrantPortMeetsASecondThread) {
  std::atomic<bool> met = false;
  lockstep_port port = PortWrongIf([&, main = std::this_thread::get_id()](auto&&...) {
    if (std::this_thread::get_id() != main) met = true;
    return false;
  });
  EXPECT_EQ(ExposedBy(port, kLstm), "");
  EXPECT_FALSE(met);
  port.reentrant = 1;
  for (int tries = 0; tries < 100 && !met; ++tries) EXPECT_EQ(ExposedBy(port, kLstm), "");
  EXPECT_TRUE(met);
}

// Starting a thread for each call is what makes a busy machine crawl.
TEST(Hosts, OneSecondThreadServesEveryCall) {
  std::atomic<int> threads = 0;
  lockstep_port port = PortWrongIf([&, main = std::this_thread::get_id()](auto&&...) {
    thread_local bool counted = false;
    if (std::this_thread::get_id() != main) threads += !std::exchange(counted, true);
    return false;
  });
  port.reentrant = 1;
  const auto target = InProcessTarget(port);
  const Case test = RecipeCase(ParseRecipe(std::string(kLstm) + " host=twin"));
  for (int runs = 0; runs < 10 || (runs < 1000 && threads == 0); ++runs) target->Run(test);
  EXPECT_EQ(threads, 1);
}

}  // namespace
}  // namespace lockstep
