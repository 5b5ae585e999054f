// Having OpenBLAS run its best kernel. It knows processors by their model numbers, and gives one
// that is newer than itself the kernel of a Pentium 4.
#pragma once

#include <optional>
#include <string>

#include <assay/library.hpp>

namespace assay::openblas {

/// The user's way to choose. OpenBLAS's own variable is often set for a whole site or image.
inline constexpr const char* choice_variable = "ASSAY_OPENBLAS_CORETYPE";
inline constexpr const char* own_variable = "OPENBLAS_CORETYPE";

/// Null unless the user has chosen one.
const char* chosen_kernel();

/// Sets a variable of the environment, or with null unsets it, while it lasts.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { put(before_ ? before_->c_str() : nullptr); }

 private:
  void put(const char* value) const;

  const char* name_;
  std::optional<std::string> before_;
};

/// Leaves OpenBLAS with the user's choice, or else with a kernel for this processor's widest
/// instructions, and returns its name. Throws Unavailable if the library has no such kernel.
std::string choose_kernel(const Library& library);

}  // namespace assay::openblas
