// A profile as the cases that a load runs.
#pragma once

#include "host/monitor/profile.hpp"
#include "host/plan/plan.hpp"
#include "host/run/survey.hpp"

namespace assay::host {

/// An entry for each workload of the profile, shaped to its size. `devices` replace its index; none
/// means every device. Throws InputError.
Suite suite_for(const Profile& profile, const std::vector<uint64_t>& devices, Survey& survey);

/// The cases of one device, to be tried in turn until one is not skipped.
using Candidates = std::vector<const PlannedCase*>;

/// With `all` and `gpu`, a device that several backends reach is loaded through the first of them,
/// and a backend that has no device is left out.
std::vector<Candidates> choose_candidates(const Heat& heat, const Profile& profile,
                                          const Catalogue& catalogue);

}  // namespace assay::host
