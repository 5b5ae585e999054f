// Going through the settings of a solution's knobs by backtracking: each constraint is tried as
// soon as its knobs are set, and all the settings that it rules out are passed over at once.
#pragma once

#include <memory>

#include "host/plan/knobs.hpp"

namespace assay::host {

class KnobWalk {
 public:
  /// `params` and `facts` are as for KnobSpace::allows; the facts must outlive it and its copies.
  KnobWalk(const KnobSpace& space, const Value& params, const Value* facts);

  /// Begins again, with each knob's values in a ring that starts at `start`'s.
  void restart(const Point& start);

  /// The next setting that no constraint rules out. If a constraint cannot be evaluated, a setting
  /// that shows this is given too, so that KnobSpace::allows, which the caller must still ask,
  /// reports it. Nothing at the end, or once steps() has reached `until_step`; it can then go on.
  std::optional<Point> next(uint64_t until_step);

  /// How many times it has set a knob since it began.
  uint64_t steps() const { return steps_; }
  bool has_ended() const { return has_ended_; }

 private:
  struct Layout;
  enum class Check { holds, fails, invalid };

  Check check(size_t level) const;
  /// To the next value at this level, or else at the nearest above that has one.
  void move_on();

  std::shared_ptr<const Layout> layout_;
  Point start_;
  Point point_;
  size_t level_ = 0;  ///< How many knobs are set.
  uint64_t steps_ = 0;
  bool has_ended_ = false;
};

/// The settings that a walk gives, in order, the last knob fastest. A space of more than `most`
/// gets only a short walk, and nothing unless that shows the constraints to leave no more.
std::optional<std::vector<Point>> list_settings(const KnobSpace& space, const Value& params,
                                                const Value* facts, uint64_t most);

}  // namespace assay::host
