#include <fmt/core.h>

#include <pugixml.hpp>

#include "base/text.h"
#include "base/words.h"
#include "conformance/judge/evidence.h"
#include "conformance/report/formats.h"
#include "conformance/report/wording.h"

namespace lockstep {
namespace {

struct StringWriter : pugi::xml_writer {
  void write(const void* data, size_t size) override {
    text.append(static_cast<const char*>(data), size);
  }
  std::string text;
};

// XML cannot hold most control characters, even escaped.
void Set(pugi::xml_node node, const char* key, std::string_view value) {
  node.append_attribute(key) = Printable(value).c_str();
}

pugi::xml_node AddCounted(pugi::xml_node parent, const char* tag, std::string_view name) {
  pugi::xml_node node = parent.append_child(tag);
  Set(node, "name", name);
  for (const char* key : {"tests", "failures", "errors"}) Set(node, key, "0");
  // The schema of Jenkins's xUnit plugin refuses it on the root.
  if (parent.type() != pugi::node_document) Set(node, "skipped", "0");
  return node;
}

void Count(pugi::xml_node suite, const char* key) {
  for (const pugi::xml_node node : {suite, suite.parent()}) {
    node.attribute(key) = node.attribute(key).as_llong() + 1;
  }
}

struct Mark {
  const char *tag, *count;
  const char* all;  // the name of a test that stands for many
  int listed;       // in each suite of a large run
};
constexpr Mark kFailure = {"failure", "failures", "further cases that fail", 20},
               kError = {"error", "errors", "further invalid cases", 20},
               kSkipped = {"skipped", "skipped", "the cases that prove nothing", 0},
               kPass = {nullptr, nullptr, "the cases that pass", 0};

constexpr char kSuiteOfRun[] = "lockstep";
// CI servers refuse a large file, GitLab at 30 MB.
constexpr size_t kLargeRun = 10'000;

class JunitWriter {
 public:
  JunitWriter(const Report& report, const std::string& program)
      : report_(report), program_(program), root_(AddCounted(document_, "testsuites", "lockstep")) {
    AddCaveats();
    if (!report.baseline) return;
    for (const Regression& regression : report.baseline->worse) {
      worse_[{regression.target, regression.case_name}] = &regression;
    }
  }

  std::string Write() && {
    for (size_t index = 0; index < report_.cases.size(); ++index) {
      for (size_t target = 0; target < report_.targets.size(); ++target) AddResult(index, target);
    }
    for (const auto& [key, regression] : worse_) {
      if (regression->now) continue;
      Add(SuiteName(key.first, regression->loosened.empty() ? "missing" : "profile"), key.second,
          kFailure, "worse", ChangeText(*regression));
    }
    if (conclusion_.exit_code == 2 || !report_.unfinished.empty()) {
      AddMark(AddTest(kSuiteOfRun, "the run"), kError, "unproven", conclusion_.unproven);
    }
    // Its passes are not listed, and many servers fail a file without a test.
    if (report_.campaign && conclusion_.exit_code == 0) AddTest(kSuiteOfRun, "the run");
    for (auto& [key, alike] : alike_) {
      if (alike.test)
        alike.test.append_child("system-out").text() =
            fmt::format("cases: {}", alike.left_out).c_str();
    }
    StringWriter writer;
    document_.save(writer, "");
    return std::move(writer.text);
  }

 private:
  // As properties for programs, and as output, which more CI servers show. Neither is a test.
  void AddCaveats() {
    std::vector<std::string> lines = conclusion_.caveats;
    for (const std::string& line : conclusion_.answer) lines.push_back("ANSWER: " + line);
    for (const TargetRecord& target : report_.targets) {
      for (const std::string& phrase : Loosenings(target.profile)) {
        lines.push_back(Printable(fmt::format("LOOSENED: {}, profile {}: {}", target.info.name,
                                              target.profile.name, phrase)));
      }
    }
    if (lines.empty()) return;
    pugi::xml_node suite = suites_[kSuiteOfRun] = AddCounted(root_, "testsuite", kSuiteOfRun);
    pugi::xml_node properties = suite.append_child("properties");
    for (const std::string& line : lines) {
      const pugi::xml_node property = properties.append_child("property");
      Set(property, "name", Folded(line.substr(0, line.find(':'))));
      Set(property, "value", line.substr(line.find(':') + 2));
    }
    suite.append_child("system-out").text() = Join(lines, "\n").c_str();
  }

  std::string SuiteName(size_t target, std::string_view part) const {
    return fmt::format("{}.{}", report_.targets[target].info.name, part);
  }

  pugi::xml_node AddTest(const std::string& suite_name, std::string_view name) {
    pugi::xml_node& suite = suites_[suite_name];
    if (!suite) suite = AddCounted(root_, "testsuite", suite_name);
    Count(suite, "tests");
    pugi::xml_node test = suite.append_child("testcase");
    Set(test, "classname", suite_name);
    Set(test, "name", name);
    return test;
  }

  static pugi::xml_node AddMark(pugi::xml_node test, Mark mark, std::string_view type,
                                std::string_view message) {
    if (!mark.tag) return {};
    Count(test.parent(), mark.count);
    pugi::xml_node node = test.append_child(mark.tag);
    if (!type.empty()) Set(node, "type", type);
    Set(node, "message", message.substr(0, message.find('\n')));
    return node;
  }

  // Returns its mark, unless the result is only counted.
  pugi::xml_node Add(const std::string& suite, std::string_view name, const Mark& mark,
                     std::string_view type = "", std::string_view message = "") {
    Alike& alike = alike_[{suite, mark.all}];
    if (!is_large_ || alike.listed++ < mark.listed)
      return AddMark(AddTest(suite, name), mark, type, message);
    if (alike.left_out++ == 0)
      AddMark(alike.test = AddTest(suite, mark.all), mark, type, "--json and --html list them");
    return {};
  }

  void AddResult(size_t index, size_t target) {
    const CaseResults& results = report_.cases[index];
    const Verdict& verdict = results.verdicts[target];
    const Status status = verdict.status;
    const std::string& note = verdict.note;
    const std::string suite =
        SuiteName(target, results.mode_number() ? NameOfMode(*results.mode_number())
                          : results.is_graph()  ? "graph"
                                                : "invalid");
    const auto fail = [&](std::string_view type, const std::string& text) {
      const std::string replay =
          ReplayCommand(report_, program_, target, results.name, verdict.failure.get());
      Add(suite, results.name, kFailure, type, text).text() =
          (text + "\nreplay: " + replay).c_str();
    };
    const std::string reason = std::string(StatusName(status)) + (note.empty() ? "" : ": " + note);
    const auto worse = worse_.find({target, results.name});
    if (report_.IsKnown(index, target)) {
      Add(suite, results.name, kSkipped, "",
          "fails as in the baseline: " + verdict.failure->message);
    } else if (IsFailure(status)) {
      fail(FailureKindName(verdict.failure->kind), FailureText(*verdict.failure));
    } else if (worse != worse_.end()) {
      fail("worse", ChangeText(*worse->second) + '\n' + Printable(note));
    } else if (status == Status::kInvalid) {
      Add(suite, results.name, kError, "invalid", note);
    } else {
      const bool passes =
          status == Status::kPass || (status == Status::kRefused && note != kRefusedByWorker);
      Add(suite, results.name, passes ? kPass : kSkipped, "", reason);
    }
  }

  struct Alike {
    int64_t listed = 0, left_out = 0;
    pugi::xml_node test;
  };

  const Report& report_;
  const std::string& program_;
  const Conclusion conclusion_ = Conclude(report_);
  const bool is_large_ = report_.cases.size() * report_.targets.size() +
                             (report_.baseline ? report_.baseline->worse.size() : 0) >
                         kLargeRun;
  std::map<std::pair<std::string, std::string_view>, Alike> alike_;
  pugi::xml_document document_;
  pugi::xml_node root_;
  std::map<std::string, pugi::xml_node> suites_;
  std::map<std::pair<size_t, std::string_view>, const Regression*> worse_;
};

}  // namespace

std::string JunitReport(const Report& report, const std::string& program) {
  return JunitWriter(report, program).Write();
}

}  // namespace lockstep
