#include "conformance/targets/worker_target.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/cases/select/selection.h"
#include "conformance/firmware/frames.h"
#include "conformance/targets/protocol/conversation.h"
#include "conformance/targets/protocol/effort.h"
#include "conformance/targets/protocol/file_stamp.h"
#include "conformance/targets/protocol/message.h"
#include "conformance/targets/sanitizers.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

using Event = Process::Event;

constexpr double kExitSeconds = 2;  // for a worker to clean up, or for a dying one to be gone
constexpr int kExitOfSsh = 255;
constexpr int64_t kCopies = 8;  // of a case's data, in messages, in both passes and in a runtime
constexpr int64_t kLeastBytesToStarve = 1 << 16;  // less comes from a heap that is there already

// A worker that turns out to be a file of this machine gets its hash, whatever started it.
void IdentifyLocalWorker(TargetInfo& info) {
  auto& identity = info.identity;
  const auto stamp = identity.extract("stamp");
  if (!stamp) return;
  const auto program = identity.extract("program");
  if (!program || stamp.mapped().empty() || wire::FileStamp(program.mapped()) != stamp.mapped())
    return;
  if (!identity.contains("sha256")) identity["sha256"] = Sha256OfFile(program.mapped());
  utsname host = {};
  uname(&host);
  info.emulated |= identity["machine"] != host.machine;
}

// The same for a library that the worker names. Its hash then stands for the target, or for the
// delegate, and that of our worker or adapter would mislead.
void IdentifyLibrary(TargetInfo& info, const std::string& key, const std::string& hash_key) {
  auto& identity = info.identity;
  const auto stamp = identity.extract(key + "_stamp");
  if (!stamp) return;
  const std::string path = identity[key];
  identity[key] = std::filesystem::path(path).filename();
  identity.erase(hash_key);
  if (!stamp.mapped().empty() && wire::FileStamp(path) == stamp.mapped())
    identity[hash_key] = Sha256OfFile(path);
}

// Python's account of a crash ends with the frames of our own worker, which tell the user nothing.
std::string WithoutOwnFrames(std::string_view errors) {
  std::vector<std::string_view> lines = Split(errors, "\n");
  std::erase_if(lines, [](std::string_view line) {
    return line.find("/adapters/worker.py\", line ") != line.npos ||
           line.starts_with("Extension modules: ");
  });
  return Join(lines, "\n");
}

// How the worker ended, which is the first line. The rest is what the kernel may have printed.
std::string HowItEnded(const Outcome& outcome) {
  return outcome.ending == Ending::kCrashed ? outcome.message.substr(0, outcome.message.find('\n'))
                                            : "";
}

bool ExitedWith(const Outcome& outcome, int status) {
  return HowItEnded(outcome).ends_with(fmt::format("status {}", status));
}

bool IsTrouble(const Outcome& outcome) {
  return WasEndedFromOutside(HowItEnded(outcome)) || ExitedWith(outcome, wire::kExitStarved);
}

class WorkerTarget : public Target {
 public:
  WorkerTarget(std::string name, Launch launch, std::optional<double> timeout_seconds,
               std::function<bool()> stop)
      : name_(std::move(name)),
        launch_(std::move(launch)),
        timeout_seconds_(timeout_seconds),
        stop_(std::move(stop)) {
    greeting_ = Start();
    first_words_ = greeting_.info.identity;
    TargetInfo& info = greeting_.info;
    info.name = name_;
    info.emulated = launch_.emulated;
    info.waivers = launch_.waivers;
    if (!launch_.profile.empty()) info.profile = launch_.profile;
    for (const auto& [key, value] : launch_.identity) info.identity[key] = value;
    if (info.capabilities().reentrancy == Reentrancy::kRequested && !greeting_.varies_host)
      throw InputError(fmt::format("--reentrant is for ports, and {} is none", ShellQuote(name_)));
    IdentifyLocalWorker(info);
    IdentifyLibrary(info, "library", "sha256");
    IdentifyLibrary(info, "delegate", "delegate_sha256");
    if (launch_.complete) launch_.complete(info);
    if (info.identity.contains("sha256")) info.identity.erase(kProgramKey);
    if (info.scope && !greeting_.runs_in_place) info.scope = Narrowed(*info.scope, "!in_place");
    if (!info.scope && !greeting_.runs_in_place) info.identity[kNoInPlaceKey] = "cannot be asked";
  }

  ~WorkerTarget() override { Stop(); }

  const TargetInfo& info() const override { return greeting_.info; }

  Outcome Run(const Case& test) override {
    if (test.in_place != kAbsent && !greeting_.runs_in_place) {
      return {Ending::kDeclined, "it cannot be asked to put its output in an input's place"};
    }
    const Conversation conversation(test, OptionsOfRequest());
    const Bytes request = conversation.Request();
    const double seconds = timeout_seconds_.value_or(
        conversation.valid() ? DefaultTimeout(test, info()) : kLeastTimeout);
    Outcome outcome =
        AskKernel(request, seconds, [&] { return conversation.ParseResponse(message_); });
    if (conversation.valid() &&
        (outcome.ending == Ending::kError || outcome.ending == Ending::kCrashed))
      RequireRoom(Footprint(test), outcome);
    // What it wrote to may not have been its own buffers alone.
    if (outcome.ending == Ending::kStrayWrite) process_.reset();
    return outcome;
  }

  GraphOutcome RunGraph(const GraphJob& job) override {
    if (!greeting_.runs_graphs) return Target::RunGraph(job);
    GraphOutcome outcome = AskGraph(job);
    if (outcome.ending != Ending::kError) return outcome;
    // LiteRT only prints this cause, and only once in a process.
    const auto says_so = [](const GraphOutcome& refusal) {
      return refusal.message.find("only supports static-sized") != std::string::npos;
    };
    bool is_too_dynamic = says_so(outcome);
    if (!is_too_dynamic && info().capabilities().delegate) {
      Stop();
      is_too_dynamic = says_so(AskGraph(job));
    }
    if (!is_too_dynamic) return outcome;
    return {Ending::kDeclined,
            "the delegate takes no graph with a tensor that is sized as it runs"};
  }

  std::vector<Function> Functions(const std::vector<CodePlace>& blocks) override {
    wire::MessageWriter request;
    request.Add({.kind = wire::Kind::Functions, .bytes = wire::ViewOf(blocks)});
    std::vector<Function> functions;
    const Outcome outcome = Ask(request.Finish(), kLeastTimeout, [&] {
      functions = ParseFunctions(message_);
      return Outcome();
    });
    if (outcome.ending != Ending::kCompleted) throw Trouble(outcome.message);
    return functions;
  }

  std::optional<Rehearsal> Rehearse(const Case& test) override {
    if (launch_.emulated || launch_.may_be_runner) return std::nullopt;
    return Rehearsal{launch_.command.arguments, launch_.command.environment,
                     Conversation(test, OptionsOfRequest()).Request()};
  }

  void Restart() override {
    renew_ = greeting_.renews;
    if (!renew_) Stop();
  }

 private:
  RequestOptions OptionsOfRequest() {
    const Reentrancy reentrancy = info().capabilities().reentrancy;
    return {.infer = greeting_.infers,
            .format = launch_.format,
            .varies_host = greeting_.varies_host,
            .two_threads = reentrancy != Reentrancy::kNone,
            // A user who asks for two threads gets them on a model's cases too.
            .instead_of_plain = reentrancy == Reentrancy::kRequested ? Host::kTwin : Host::kPlain,
            .in_scope = [this](const Case& decoy) { return IsInScope(decoy); },
            .settings = greeting_.takes_settings ? settings : Settings(),
            .renew = std::exchange(renew_, false)};
  }

  GraphOutcome AskGraph(const GraphJob& job) {
    const Bytes request = GraphRequest(job, std::exchange(renew_, false));
    GraphOutcome outcome;
    const Outcome end =
        AskKernel(request, timeout_seconds_.value_or(DefaultTimeout(job, info())), [&] {
          outcome = ParseGraphResponse(job, message_);
          // A runtime often prints which operator it lacks, and raises an error that says less.
          return Outcome{outcome.ending,
                         outcome.message + (outcome.ending == Ending::kError ? LastWords() : "")};
        });
    if (end.ending == Ending::kError || end.ending == Ending::kCrashed)
      RequireRoom(std::ssize(request), end);
    return end.ending == Ending::kCompleted ? outcome : GraphOutcome{end.ending, end.message};
  }

  // `parse` makes the outcome of `message_`.
  Outcome Ask(const Bytes& request, double seconds, const std::function<Outcome()>& parse) {
    if (!process_) StartAgain();
    process_->TakeErrors();
    message_.clear();
    try {
      const Event event = Exchange(request, After(seconds));
      if (event != Event::kOutput) {
        return {event == Event::kTimedOut ? Ending::kTimedOut : Ending::kCrashed,
                EndAndDescribe(event, seconds)};
      }
      Outcome outcome = parse();
      message_ = Bytes();  // or each job would keep its largest for each target
      if (outcome.ending == Ending::kCrashed)
        outcome.message = "the worker " + outcome.message + LastWords();
      return outcome;
    } catch (const Stopped&) {
      throw;
    } catch (const InputError& error) {
      throw Nonsense(error);
    }
  }

  // As Ask, but throws unless the outcome is the kernel's own doing.
  Outcome AskKernel(const Bytes& request, double seconds, const std::function<Outcome()>& parse) {
    Outcome outcome = Ask(request, seconds, parse);
    if (IsTrouble(outcome)) throw Trouble(outcome.message);
    // ssh ends alike when its link is lost and when the worker dies, but only a crash recurs.
    if (launch_.may_be_runner && ExitedWith(outcome, kExitOfSsh) &&
        Ask(request, seconds, parse).ending != Ending::kCrashed)
      throw Trouble("its link seems to have been lost: " + outcome.message);
    return outcome;
  }

  // A runtime that gets no memory fails or crashes in any number of ways. That is its own fault
  // only if the worker can have what such a case fairly needs.
  void RequireRoom(int64_t bytes, const Outcome& outcome) {
    if (!greeting_.tells_room || bytes < kLeastBytesToStarve) return;
    const auto mib = static_cast<int32_t>(std::min<int64_t>(8 + (kCopies * bytes >> 20), 2047));
    wire::MessageWriter request;
    request.Add({wire::Kind::Room, mib});
    const Outcome answer = Ask(request.Finish(), kLeastTimeout, [&] {
      const std::vector<wire::Item> items = wire::ParseMessage(message_);
      return items.empty() ? Outcome() : Outcome{Ending::kCrashed, Printable(items[0].text())};
    });
    if (IsTrouble(answer)) {
      throw Trouble(fmt::format(
          "the worker cannot have the {} MiB of memory that this case may need. Without them: {}",
          mib, outcome.message));
    }
  }

  InputError Trouble(std::string_view cause) const {
    return InputError(
        fmt::format("target {} is in trouble outside its kernels: {}", ShellQuote(name_), cause));
  }

  bool IsInScope(const Case& test) {
    if (!info().scope || *info().scope == kEveryOperator.data())
      return true;  // Traits are slow to make.
    if (!scope_) scope_.emplace(*info().scope);
    Traits traits = TraitsOf(test);
    traits.is_unknown = IsSituation;
    return scope_->Matches(traits);
  }

  Greeting Start() {
    const auto will_not_start = [&](std::string_view cause) {
      return InputError(fmt::format("target {} will not start: {}", ShellQuote(name_), cause));
    };
    try {
      process_.emplace(launch_.command);
    } catch (const InputError& error) {
      throw will_not_start(error.what());
    }
    const double seconds =
        std::max(launch_.start_seconds, timeout_seconds_.value_or(kLeastTimeout));
    Event event;
    try {
      const Deadline deadline = After(seconds);
      message_.clear();
      if (launch_.may_be_runner) ListenForRunner(deadline);
      event = Exchange({}, deadline);
      // Text too short to hold a header is nonsense all the same.
      if (event == Event::kOutput || !message_.empty()) return ParseGreeting(message_);
    } catch (const Stopped&) {
      throw;
    } catch (const InputError& error) {
      throw Nonsense(error);
    }
    throw will_not_start(EndAndDescribe(event, seconds));
  }

  // A simulator may print anything before its firmware starts.
  void ListenForRunner(Deadline deadline) {
    constexpr size_t kMaxBannerBytes = 1 << 20;
    const std::string_view identifier = wire::MessageIdentifier();
    FrameReader frames;
    std::span<const uint8_t> nothing;
    for (size_t seen = 0;
         seen < kMaxBannerBytes && std::ranges::search(message_, identifier).empty();
         seen = message_.size()) {
      if (process_->Pump(nothing, message_, deadline, stop_) != Event::kOutput) return;
      if (!frames.Read(std::span(message_).subspan(seen)).empty()) throw IsRunner();
    }
  }

  void StartAgain() {
    Greeting again = Start();
    for (const char* key : {kProgramKey, kLoadedKey, "library_stamp"}) {
      if (again.info.identity[key] == first_words_[key]) continue;
      process_.reset();
      throw InputError(fmt::format("target {} was rebuilt during the run", ShellQuote(name_)));
    }
  }

  void Stop() {
    if (process_) process_->Finish(After(kExitSeconds));
    process_.reset();
  }

  // On kOutput, `message_` is a whole message. Memory grows only with what really arrives.
  Event Exchange(std::span<const uint8_t> request, Deadline deadline) {
    while (message_.size() < wire::kHeaderBytes || message_.size() < wire::MessageSize(message_)) {
      const Event event = process_->Pump(request, message_, deadline, stop_);
      if (event == Event::kOutput) continue;
      // A signal that was meant for us may have ended the worker too, which is no crash.
      if (event != Event::kStopped && !(stop_ && stop_())) return event;
      process_.reset();
      throw Stopped();
    }
    if (!request.empty()) throw InputError("it answered before it had read the request");
    return Event::kOutput;
  }

  // Ends a worker that died or hangs, and says what happened to it.
  std::string EndAndDescribe(Event event, double seconds) {
    const bool hangs = event == Event::kTimedOut;
    std::string ending = process_->Finish(After(hangs ? 0 : kExitSeconds));
    if (const std::string finding = SanitizerFinding(process_->errors()); !finding.empty()) {
      process_.reset();
      return finding;
    }
    if (hangs) ending = fmt::format("gave no answer within {:g} s", seconds);
    return "the worker " + (ending.empty() ? "exited with status 0" : ending) + Discard();
  }

  InputError Nonsense(const InputError& cause) {
    process_->Finish(After(0));
    return InputError(fmt::format("target {} does not speak Lockstep's protocol: {}{}",
                                  ShellQuote(name_), cause.what(), Discard()));
  }

  // As the end of a message.
  std::string LastWords() {
    const std::string errors = WithoutOwnFrames(process_->TakeErrors());
    return errors.empty() ? "" : "\n" + errors;
  }

  // Forgets a finished worker, and returns its last words.
  std::string Discard() {
    std::string words = LastWords();
    process_.reset();
    return words;
  }

  const std::string name_;
  const Launch launch_;
  const std::optional<double> timeout_seconds_;
  const std::function<bool()> stop_;
  std::map<std::string, std::string> first_words_;
  Greeting greeting_;
  std::optional<Selection> scope_;
  std::optional<Process> process_;
  bool renew_ = false;
  Bytes message_;
};

}  // namespace

std::unique_ptr<Target> StartWorker(const std::string& name, Launch launch,
                                    std::optional<double> timeout_seconds,
                                    std::function<bool()> stop) {
  return std::make_unique<WorkerTarget>(name, std::move(launch), timeout_seconds, std::move(stop));
}

}  // namespace lockstep
