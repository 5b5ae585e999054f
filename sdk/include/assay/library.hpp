// Drivers and vendors' libraries, opened on first use so that a plugin loads without them.
#pragma once

#include <cfenv>
#include <string>
#include <vector>

#include <dlfcn.h>

#include <assay/error.hpp>

namespace assay {

/// Stays open for good. Keep one in a function's static, with the symbols that you need:
///
///   struct Blas {
///     assay::Library library{{"libopenblas.so.0"}, "install libopenblas0"};
///     ASSAY_IMPORT(library, cblas_sgemm);
///   };
class Library {
 public:
  /// Opens the first of `files` that loads, or throws Unavailable with the `remedy`.
  ASSAY_OUT_OF_LINE Library(const std::vector<std::string>& files, const std::string& remedy)
      : file_(files.at(0)) {
    std::fenv_t
        environment;  // A library built with -ffast-math turns on flush-to-zero as it loads.
    std::fegetenv(&environment);
    std::string cause;
    for (const std::string& file : files) {
      handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) {
        file_ = file;
        break;
      }
      if (cause.empty()) cause = dlerror();
    }
    std::fesetenv(&environment);
    if (handle_ != nullptr) return;
    if (cause.starts_with(file_ + ": cannot open")) cause = file_ + " is not installed";
    throw Unavailable(cause + "; " + remedy);
  }

  const std::string& file() const { return file_; }

  /// Null if the library lacks it.
  template <class Pointer>
  Pointer find(const char* name) const {
    return reinterpret_cast<Pointer>(dlsym(handle_, name));
  }

  template <class Pointer>
  Pointer require(const char* name) const {
    if (auto symbol = find<Pointer>(name)) return symbol;
    throw Unavailable(file_ + " has no " + name + "; install a newer version");
  }

 private:
  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace assay

#define ASSAY_QUOTE(text) #text
/// Declares a member that points to the function which the library's header declares by that name.
/// The header's macros apply, so that cuMemAlloc finds cuMemAlloc_v2.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declarator.
#define ASSAY_IMPORT(library, function) \
  decltype(&::function) function = (library).require<decltype(&::function)>(ASSAY_QUOTE(function))
// NOLINTEND(bugprone-macro-parentheses)
