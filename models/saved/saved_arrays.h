// The arrays in a file from numpy.save, numpy.savez or numpy.savez_compressed.
#pragma once

#include <string>
#include <vector>

#include "base/array.h"

namespace lockstep {

struct SavedArray {
  // In any type of DecodeAnyNpy. Throws an InputError that starts with the label.
  Array Read() const;
  // "x.npy", or "x.npz[name]".
  std::string Label() const;

  std::string path;
  std::string name;  // as numpy.load gives it; empty in a .npy file
};

// None is read yet, since an archive
// may hold much else. Throws an InputError that names the file.
std::vector<SavedArray> SavedArrays(const std::string& path);

// The name that numpy.savez gives an argument that has none.
inline std::string PositionalName(size_t position) { return "arr_" + std::to_string(position); }

}  // namespace lockstep
