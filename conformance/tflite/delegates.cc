#include "conformance/tflite/delegates.h"

#include <fmt/core.h>

#include <set>
#include <span>
#include <utility>

#include "base/error.h"

namespace lockstep::tflite {
namespace {

std::vector<const char*> Pointers(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

}  // namespace

ExternalDelegate::ExternalDelegate(const std::string& path, const std::vector<std::string>& options)
    : library_(path) {
  library_.Require("tflite_plugin_create_delegate", create_);
  library_.Require("tflite_plugin_destroy_delegate", destroy_);
  for (const std::string& option : options) {
    const size_t equals = option.find('=');
    keys_.push_back(option.substr(0, equals));
    values_.push_back(option.substr(equals + 1));
  }
  Create();
}

ExternalDelegate::Instance ExternalDelegate::Create() const {
  static std::string complaints;  // the callback takes no pointer of ours
  complaints.clear();
  Delegate* const delegate =
      create_(Pointers(keys_).data(), Pointers(values_).data(), keys_.size(),
              [](const char* text) { complaints.append(": ").append(text); });
  if (!delegate) throw InputError(fmt::format("{} made no delegate{}", path(), complaints));
  return {delegate, destroy_};
}

Watcher::Watcher() : delegate_{.data = this, .flags = kAllowsDynamicTensors} {
  delegate_.prepare = [](Context* context, Delegate* delegate) {
    Watcher& self = *static_cast<Watcher*>(delegate->data);
    if (self.context_ && self.context_ != context) return kOk;  // a later subgraph
    self.context_ = context;
    self.functions_ = *context;
    self.NoteDelegated();
    return kOk;
  };
}

// A delegate's nodes come after the file's, and take their places in the plan.
void Watcher::NoteDelegated() {
  delegated_.clear();
  IntArray* plan = nullptr;
  if (functions_.get_execution_plan(context_, &plan) != kOk) return;
  const std::set<int> planned(plan->data, plan->data + plan->size);
  for (int index = 0; !planned.empty() && index < *planned.rbegin(); ++index) {
    Node* node = nullptr;
    Registration* kernel = nullptr;
    if (!planned.contains(index) && functions_.get_node(context_, index, &node, &kernel) == kOk)
      delegated_.insert(delegated_.end(), node->outputs->data,
                        node->outputs->data + node->outputs->size);
  }
}

const char* Watcher::Taker() const {
  const auto partitions = Partitions();
  if (partitions.empty()) return nullptr;
  return partitions[0].second->custom_name ? partitions[0].second->custom_name : "delegate";
}

std::vector<std::pair<const Node*, const Registration*>> Watcher::Partitions() const {
  std::vector<std::pair<const Node*, const Registration*>> partitions;
  IntArray* plan = nullptr;
  if (!context_ || functions_.get_execution_plan(context_, &plan) != kOk) return partitions;
  for (const int index : std::span(plan->data, plan->size)) {
    Node* node = nullptr;
    Registration* kernel = nullptr;
    if (functions_.get_node(context_, index, &node, &kernel) == kOk &&
        kernel->builtin_code == kDelegateCode)
      partitions.emplace_back(node, kernel);
  }
  return partitions;
}

}  // namespace lockstep::tflite
