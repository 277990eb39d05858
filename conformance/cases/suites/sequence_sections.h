// What the RNN and LSTM sections share.
#pragma once

#include "conformance/cases/suites/sections.h"

namespace lockstep {

inline bool MayProject(Mode mode) {
  return FamilyOf(mode) == Family::kLstm && mode != LOCKSTEP_LSTM_16X8;
}

float DrawCellClip(Random& random);
float DrawProjClip(Random& random);

// Small sizes, and the options that a converter writes.
Recipe Plain(Section& section);
// A third stay plain, so that a target without the options still meets every kind of case.
Recipe Varied(Section& section);

// Draws what only a bidirectional or a single-step operator has. It leaves the others, and the
// stream, as they are.
void ComposeAtRandom(Recipe& recipe, Random& random);

std::vector<SectionEntry> SequenceValueSections();
void BothDirections(Section& section);
void SmallLatch(Section& section);
void SingleSteps(Section& section);
void SequenceArray(Section& section);
void PlainLstmArray(Section& section);
void LargeSequences(Section& section);

}  // namespace lockstep
