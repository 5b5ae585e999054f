// The problems that a solution is tried on: one that it serves, and those that differ from that.
#pragma once

#include <functional>

#include "host/plan/binding.hpp"

namespace assay::host {

/// With that parameter spelt so, whatever it was before.
FieldTexts with(FieldTexts given, const std::string& name, const std::string& text);

/// Both functions throw Invalid for parameters that do not fit together.
struct Variations {
  const FieldSpecs& fields;
  /// Gives the value of every parameter.
  std::function<Value(const FieldTexts&)> bind;
  /// Throws Unsupported if the solution declines the problem, and Wrong for a fault.
  std::function<void(const FieldTexts&)> run;

  /// Runs the first of `usual` that the solution serves, as it is or with one parameter changed.
  /// Throws Unsupported if there is none.
  FieldTexts first_served(const std::vector<FieldTexts>& usual) const;

  /// `served` in the other `shape`, if the solution serves that too; or else `served` as it is.
  FieldTexts reshaped(const FieldTexts& served, FieldTexts shape) const;

  /// Runs `served` in each of the other `shapes`; then with each parameter changed in turn; and
  /// then with all the changes that the solution took, as some matter only beside another. Throws
  /// Unsupported if there is nothing to change.
  void try_around(const FieldTexts& served, const std::vector<FieldTexts>& shapes) const;
};

}  // namespace assay::host
