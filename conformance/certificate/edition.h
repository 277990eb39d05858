// The rules that a certificate is verified by are those of its edition.
#pragma once

#include <iterator>

namespace lockstep {

// Each is a way in which an edition asks less than the latest.
struct Edition {
  bool one_pass_earns_a_level = false;        // where most cases must be evidence
  bool waivers_bound_the_first_call = false;  // where max_error covers all calls and states
  bool fallbacks_pass = false;
  bool a_row_excuses_its_case = false;  // where the other rows are judged
};

// From edition 1.
inline constexpr Edition kEditions[] = {
    {true, true, true, true}, {false, false, true, true}, {false, false, true, true}, {}};
inline constexpr int kEdition = std::size(kEditions);

constexpr const Edition& RulesOf(int edition) { return kEditions[edition - 1]; }

}  // namespace lockstep
