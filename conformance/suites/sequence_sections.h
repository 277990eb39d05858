// What the RNN and LSTM sections share.
#pragma once

#include "conformance/suites/sections.h"

namespace lockstep {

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
void SingleSteps(Section& section);

}  // namespace lockstep
