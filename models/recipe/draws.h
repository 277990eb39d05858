// How the words that are more than a yes or no are drawn. What is drawn may change in any release.
#pragma once

#include "models/recipe/chooser.h"
#include "models/recipe/recipe.h"

namespace lockstep::draws {

void Shapes(Recipe& recipe, const Chooser& choose);  // a and b
void DenseRows(Recipe& recipe, const Chooser& choose);
void ChannelAxis(Recipe& recipe, const Chooser& choose);
void Batch(Recipe& recipe, const Chooser& choose);
void Steps(Recipe& recipe, const Chooser& choose);
void Outputs(Recipe& recipe, const Chooser& choose);
void AuxInputs(Recipe& recipe, const Chooser& choose);
void AnyActivation(Recipe& recipe, const Chooser& choose);
void Values(Recipe& recipe, const Chooser& choose);
void Scales(Recipe& recipe, const Chooser& choose);
void Calls(Recipe& recipe, const Chooser& choose);

int Width(const Chooser& choose);
int RareWidth(const Chooser& choose);
Directions RareDirection(const Chooser& choose);
From AnyFrom(const Chooser& choose);
Side RareSide(const Chooser& choose);
float Clip(const Chooser& choose);
WeightPattern Weights(const Chooser& choose);
Host AnyHost(const Chooser& choose);
int CellExponent(const Chooser& choose);
ZeroPattern Zeros(const Chooser& choose);
Placement Memory(const Chooser& choose);

}  // namespace lockstep::draws
