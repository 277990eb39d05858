// Both ends of the link to a device: what the runner reads, and what the host reads.
#include <algorithm>

#include "conformance/firmware/answer.h"
#include "conformance/firmware/frames.h"
#include "conformance/firmware/runner/lockstep_runner.h"
#include "conformance/firmware/runner/lockstep_wire.h"
#include "fuzz/libfuzzer/fuzzers.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

constexpr size_t kArenaBytes = 12'001;
constexpr int kSpareFrames = 50;  // that ask for more of the answer

// A real port trusts its operator, so this one touches only the memory that it has asked for.
constexpr lockstep_port kPort = {
    .version = LOCKSTEP_PORT_VERSION,
    .scope = "add",
    .overread = 3,
    .query =
        [](const lockstep_op* op, lockstep_sizes* sizes) {
          *sizes = {1, static_cast<size_t>(op->sequence.cells)};
          return LOCKSTEP_OK;
        },
    .invoke =
        [](const lockstep_op* op, void* persistent, void*, const char** path) {
          *static_cast<uint8_t*>(persistent) = 0;
          *path = "a path";
          return op->activation == LOCKSTEP_SIGN_BIT ? LOCKSTEP_ERROR : LOCKSTEP_OK;
        },
};

const std::vector<Case>& SeedCases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> made;
    for (const char* recipe :
         {"add int8 a=2x3 b=3 in_place=a memory=odd", "lstm int8 t=?2 c=2 calls=warm,resize,reset",
          "birnn float memory=start"})
      made.push_back(RecipeCase(ParseRecipe(recipe)));
    return made;
  }();
  return cases;
}

// The frames that the runner sends for these bytes on its line.
std::vector<Frame> Serve(Input line) {
  static Input unread;
  static Bytes sent;
  unread = line;
  sent.clear();
  Bytes arena(kArenaBytes);  // on the heap, so that ASan sees its ends
  const lockstep_device device = {
      .read =
          [](uint8_t* bytes, size_t most) {
            const size_t count = std::min(most, unread.size());
            std::ranges::copy(unread.first(count), bytes);
            unread = unread.subspan(count);
            return count;
          },
      .write = [](const uint8_t* bytes,
                  size_t count) { sent.insert(sent.end(), bytes, bytes + count); },
      .arena = arena.data(),
      .arena_size = arena.size(),
      .guard =
          [](int, const void* start) {
            AbortUnless(reinterpret_cast<uintptr_t>(start) % LOCKSTEP_GUARD_BYTES == 0,
                        "a guard is aligned");
          },
      .guard_count = 4};
  lockstep_serve(&device, &kPort);
  FrameReader reader;
  std::vector<Frame> frames = reader.Read(sent);
  AbortUnless(reader.TakeNoise().empty(), "the runner sends only whole frames");
  return frames;
}

// Mutations seldom keep a checksum right, so most inputs are a program that is framed afterwards.
Bytes Framed(Input program) {
  Bytes line = Encode({LOCKSTEP_HELLO, 1});
  for (uint8_t kind = LOCKSTEP_BEGIN, serial = 2, spare = 0; spare < kSpareFrames;
       kind = LOCKSTEP_MORE, ++serial) {
    const Input payload = program.first(std::min<size_t>(program.size(), LOCKSTEP_PAYLOAD_BYTES));
    std::ranges::copy(Encode({kind, serial, Bytes(payload.begin(), payload.end())}),
                      std::back_inserter(line));
    program = program.subspan(payload.size());
    spare += program.empty();
  }
  return line;
}

void RunRunner(Input input) {
  if (!input.empty()) input[0] == 0 ? Serve(input.subspan(1)) : Serve(Framed(input.subspan(1)));
}

Bytes WithFirst(size_t first, Bytes bytes) {
  bytes.insert(bytes.begin(), static_cast<uint8_t>(first));
  return bytes;
}

std::vector<Bytes> RunnerSeeds() {
  std::vector<Bytes> seeds;
  for (const Case& test : SeedCases()) {
    seeds.push_back(WithFirst(1, Compile(test, {}).bytes));
    seeds.push_back(WithFirst(0, Framed(Compile(test, {}).bytes)));
  }
  return seeds;
}

// The first byte says which case the rest answers, or that it is a greeting.
void RunAnswer(Input input) {
  FrameReader().Read(input);
  if (input.empty()) return;
  if (input[0] >= SeedCases().size()) return static_cast<void>(ReadGreeting(input.subspan(1)));
  const Case& test = SeedCases()[input[0]];
  ReadOutcome(test, Compile(test, {}), input.subspan(1), /*counts_instructions=*/false, nullptr);
}

std::vector<Bytes> AnswerSeeds() {
  std::vector<Bytes> seeds;
  Bytes greeting;
  for (const Case& test : SeedCases()) {
    Bytes answer;
    for (const Frame& frame : Serve(Framed(Compile(test, {}).bytes)))
      std::ranges::copy(frame.payload, std::back_inserter(frame.serial == 1 ? greeting : answer));
    seeds.push_back(WithFirst(seeds.size(), answer));
    RunAnswer(seeds.back());
  }
  seeds.push_back(WithFirst(seeds.size(), greeting));
  return seeds;
}

}  // namespace

std::vector<Fuzzer> RunnerFuzzers() {
  return {{"runner", RunRunner, RunnerSeeds}, {"answer", RunAnswer, AnswerSeeds}};
}

}  // namespace lockstep
