// The ways in which values are judged. Shapes and types have been checked by then, and the case has
// its values as the profile's arithmetic loads them.
#pragma once

#include "conformance/judge/judge.h"
#include "conformance/judge/tally.h"

namespace lockstep {

Verdict CompareElements(const Case& test, const Expectation& expected, const Outcome& outcome,
                        const Profile& profile);
// An integer LSTM, bit for bit.
Verdict CompareExactly(const Case& test, const Expectation& expected, const Outcome& outcome);
// An integer LSTM, to one step.
Verdict CompareToOneStep(const Case& test, const UndefinedSteps& undefined, const Outcome& outcome,
                         const Profile& profile);
// A float or hybrid RNN, LSTM or FULLY_CONNECTED.
Verdict CompareAnchored(const Case& test, const UndefinedSteps& undefined, const Outcome& outcome,
                        const Profile& profile);

// Of the elements at that index: 0 for two NaNs, and NaN for one.
double Distance(const Array& a, const Array& b, int64_t index);
// Whether all outputs have one value.
bool IsConstant(const std::vector<CallResult>& calls);
// For the picture of an element that is this far beyond what is allowed, however little that is.
inline double WrongRatio(double beyond) { return beyond < 1 ? 2 : 1 + beyond; }
// "exactly 3", or "3 to 5"
std::string AllowedText(Interval bound);
Verdict OutOfRange(FloatFormat format);

}  // namespace lockstep
