// The operators that move values, as converters write them. An axis counts from 0.
#pragma once

#include <vector>

#include "models/lowered/builder.h"

namespace lockstep::lowered {

// At most one size may be kUnknown.
Value Reshape(Builder& builder, const Value& a, const Shape& shape);
// Between [B, T, N] and [T, B, N].
Value SwapRowsAndSteps(Builder& builder, const Value& a);
// These three work along the first axis.
Value Reverse(Builder& builder, const Value& a);
std::vector<Value> Unpack(Builder& builder, const Value& a);
Value Pack(Builder& builder, const std::vector<Value>& parts);

// The parts must have one coding.
Value Concatenate(Builder& builder, const std::vector<Value>& parts, size_t axis);
// Into equal parts, along the last axis.
std::vector<Value> Split(Builder& builder, const Value& a, int count);
Value Slice(Builder& builder, const Value& a, size_t axis, int first, int count);
// Columns of a matrix.
Value StridedSlice(Builder& builder, const Value& a, int first, int count);

}  // namespace lockstep::lowered
