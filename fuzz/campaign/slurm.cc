#include "fuzz/campaign/slurm.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/redaction.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/targets/process.h"

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr double kAnswerSeconds = 120;

// In the name of a log, sbatch takes % for a placeholder.
std::string LogOption(const fs::path& folder, std::string_view name) {
  std::string option = "--output=";
  for (const char letter : folder.string()) option.append(letter == '%' ? 2 : 1, letter);
  return fmt::format("{}/{}", option, name);
}

// sbatch takes -a, or --array cut down to --ar, with the value attached or as the next word.
std::vector<std::string> WithoutArray(const std::vector<std::string>& options) {
  std::vector<std::string> kept;
  for (size_t i = 0; i < options.size(); ++i) {
    const std::string& option = options[i];
    if (!option.starts_with("-a") && !option.starts_with("--ar")) {
      kept.push_back(option);
    } else if (option == "-a" || std::string_view("--array").starts_with(option)) {
      ++i;
    }
  }
  return kept;
}

// Returns the job's number. The user's options come last, so they override ours.
std::string SubmitScript(const Submission& submission, const fs::path& script,
                         const std::string& command, std::vector<std::string> options,
                         const std::vector<std::string>& users_options,
                         const std::vector<std::string>& script_arguments = {}) {
  WriteFile(script,
            fmt::format("#!/bin/bash\nexec {} {}\n", ShellQuote(submission.program), command));
  options.insert(options.begin(), {"sbatch", "--parsable", "--requeue"});
  options.insert(options.end(), users_options.begin(), users_options.end());
  options.push_back(script);
  options.insert(options.end(), script_arguments.begin(), script_arguments.end());
  const std::string answer = OutputOf("sbatch", {options}, kAnswerSeconds);
  const std::string job = answer.substr(0, answer.find_first_not_of("0123456789"));
  if (job.empty()) throw InputError("sbatch gave no job number: " + answer);
  return job;
}

}  // namespace

SubmittedJobs Submit(const Submission& submission) {
  const fs::path out = fs::absolute(submission.out), logs = out / "slurm";
  CreateFolder(logs);

  std::string fuzz = "fuzz";
  std::vector<std::string> secret;  // Slurm passes these on, so that the script need not hold them
  for (const std::string& argument : submission.arguments) {
    const bool is_command =
        Folded(argument).starts_with("--target=exec:") || argument.starts_with("--reset-command=");
    const std::string value = argument.substr(argument.find('=') + 1);
    if (is_command && RedactedCommand(value).text() != value) {
      secret.push_back(argument);
      fuzz += fmt::format(R"( "${{{}}}")", secret.size());
    } else {
      fuzz += ' ' + ShellQuote(argument);
    }
  }
  // Hidden, so that `check` replays only the merged findings.
  const std::string shards = ShellQuote((out / ".shards").string());
  // With the job's number in their names, an earlier campaign's reports cannot stand in.
  const std::string reports = ShellQuote(logs.string());
  SubmittedJobs jobs = {.summary = out / kSummaryFile};
  jobs.array =
      SubmitScript(submission, out / kShardScript,
                   fmt::format("{} --jobs {} --shard \"$SLURM_ARRAY_TASK_ID/{}\" --out {} --json "
                               "{}/\"$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.json\"",
                               fuzz, submission.processors, submission.shards, shards, reports),
                   {"--job-name=lockstep-fuzz", fmt::format("--array=1-{}", submission.shards),
                    fmt::format("--cpus-per-task={}", submission.processors), "--open-mode=append",
                    LogOption(logs, "%A-%a.log")},
                   submission.sbatch_options, secret);
  std::string files = "--json " + ShellQuote(fs::absolute(submission.json).string());
  for (const auto& [flag, path] : submission.other_reports) {
    if (!path.empty())
      files += fmt::format(" {} {}", flag, ShellQuote(fs::absolute(path).string()));
  }
  try {
    // A shard with a finding exits with 1, so the merge has to follow any ending.
    jobs.merge = SubmitScript(submission, out / kMergeScript,
                              fmt::format("merge {}/{}-*.json --out {} {}", reports, jobs.array,
                                          ShellQuote(out.string()), files),
                              {"--job-name=lockstep-merge", "--dependency=afterany:" + jobs.array,
                               LogOption(out, kSummaryFile)},
                              WithoutArray(submission.sbatch_options));
  } catch (const InputError&) {
    OutputOf("scancel", {{"scancel", jobs.array}}, kAnswerSeconds);
    throw;
  }
  return jobs;
}

}  // namespace lockstep::fuzz
