// `rounds: auto`: a few short rounds that follow one stop rule together.
#pragma once

#include "host/measure/method.hpp"

namespace assay::host {

/// The fewest that give the median an interval which assumes no distribution.
inline constexpr uint64_t usual_rounds = 6;

/// The usual number, unless the rule allows too few samples for so many.
uint64_t rounds_for(const StopRule& rule);

/// The part of `rule` that falls to one of `rounds`. `number` counts them from 0. Counts and times
/// add up to the rule's own, and so does the precision of the pooled samples. But if `min_time` is
/// over 1 s, each round keeps up to 1.5 s of it, so that its energy can be read.
StopRule share_of(StopRule rule, uint64_t rounds, uint64_t number);

}  // namespace assay::host
