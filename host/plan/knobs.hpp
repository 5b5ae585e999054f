// The settings that the knobs of one solution can have, without a list of them.
#pragma once

#include <functional>
#include <vector>

#include "host/suite/suite.hpp"

namespace assay::host {

struct Knob {
  std::string name;
  Value::List values;
};

/// For each knob, the place of a value in its list.
using Point = std::vector<uint32_t>;

inline constexpr const char* no_knobs_allowed = "no setting of its knobs meets its constraints";

struct KnobSpace {
  std::vector<Knob> knobs;
  std::vector<LocatedText> constraints;

  /// Before the constraints. It may be far beyond 64 bits.
  double size() const;
  Point first() const { return Point(knobs.size()); }
  /// As a map.
  Value at(const Point& point) const;

  /// Without `facts`, a constraint that needs one holds. Throws InputError if a constraint cannot
  /// be evaluated.
  bool allows(const Value& setting, const Value& params, const Value* facts) const;
};

/// Null for a name that is no knob's.
using KnobValues = std::function<Value(std::string_view name)>;

/// One of them, as for KnobSpace::allows. Throws Invalid if it cannot be worked out.
bool constraint_holds(std::string_view text, const KnobValues& knobs, const Value& params,
                      const Value* facts);

/// The values and constraints that a suite gives a solution. The constraints' names are held to the
/// knobs, `params` and `facts`.
KnobSpace read_knob_space(const SolutionChoice& choice, const Words& params, const Words& facts,
                          Diagnostics& diagnostics);

}  // namespace assay::host
