// Judges whatever one run of a model shows. An operator whose operands and results it shows is
// judged as it is alone. Any other result is held against bounds from the last values that it
// shows.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "conformance/graph/operator_case.h"
#include "conformance/graph/runs.h"
#include "conformance/judge/graph_account.h"
#include "conformance/judge/target_record.h"

namespace lockstep {

struct Mistake {
  Execution at;     // its node is kAbsent if an input or a state comes back changed
  Verdict verdict;  // a failure, which may be waived
  std::shared_ptr<const Case> alone;  // null unless one of our operators was judged by itself
};

struct Followed {
  // The first that no waiver covers, or null.
  const Mistake* Unwaived() const;

  std::vector<Mistake> mistakes;  // the first of each operator, in the order of time
  // By their places in the file, for the operators whose results the run shows.
  std::map<NodePlace, GraphFinding> findings;
  std::string doubt;            // why a result of known operators could not be judged
  bool is_mostly_tight = true;  // any doubt is due to bounds, and to at most half of an operator's
  std::string unknown;          // the first unknown operator whose result it shows
  bool keeps_path = true;  // each frame is known to have taken the first one's loops and branches
  StreamValues values;     // those that are known exactly
};

// A value that equals the one in `vouched`, if that is given, raises no doubt.
Followed Follow(const FlatGraph& flat, const Run& run, const TargetRecord& record,
                const StreamValues* vouched = nullptr);

// The same values, with nothing judged.
StreamValues ValuesIn(const FlatGraph& flat, const Run& run);

// A failure whose message starts with where it was seen.
Verdict Prefixed(Verdict verdict, const std::string& prefix);

// Whether a delegate has left the node to its host.
bool FellBack(const Run& tapped, const Node& node);

}  // namespace lockstep
