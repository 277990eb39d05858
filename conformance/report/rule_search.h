#pragma once

#include "conformance/report/vocabulary.h"

namespace lockstep {

// A few words that many of the failing cases share, and the passing ones lack.
Rule LearnRule(const std::vector<Word>& words, const CaseSet& failing, const CaseSet& passing);

}  // namespace lockstep
