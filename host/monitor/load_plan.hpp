// A profile as the cases that a load runs.
#pragma once

#include "host/monitor/profile.hpp"
#include "host/plan/plan.hpp"
#include "host/run/device_load.hpp"
#include "host/run/discovery.hpp"

namespace assay::host {

/// An entry for each workload of the profile, shaped to its size. `devices` replace its index; none
/// means every device. Throws InputError.
Suite suite_for(const Profile& profile, const std::vector<uint64_t>& devices, Discovery& discovery);

/// By device.
std::vector<Candidates> candidates_in(const CaseGroup& group);

/// Puts each device's solutions in the order in which they are wanted. With `all` and `gpu`, a
/// device that several backends reach stays with the first of them, and a backend without one is
/// left out. Throws Failed if the suite names a device that no backend has.
void choose_for_load(Plan& plan, const Profile& profile, const Catalogue& catalogue);

}  // namespace assay::host
