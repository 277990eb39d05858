// A user's shared library: a port, TFLite or a delegate.
#pragma once

#include <string>

namespace lockstep {

// It stays loaded to the end of the process. All errors are InputErrors.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& path);

  const std::string& path() const { return path_; }

  // Leaves the function null if the library has none of this name.
  template <typename Function>
  void Find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(Symbol(name));
  }
  template <typename Function>
  void Require(const char* name, Function*& function) const {
    Find(name, function);
    if (!function) Lacks(name);
  }

 private:
  void* Symbol(const char* name) const;
  [[noreturn]] void Lacks(const char* name) const;

  std::string path_;
  void* handle_;
};

}  // namespace lockstep
