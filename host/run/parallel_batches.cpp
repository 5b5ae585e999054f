#include "host/run/parallel_batches.hpp"

#include <algorithm>
#include <map>

#include "host/plan/targets.hpp"

namespace assay::host {
namespace {

bool share_hardware(const PlannedCase& one, const PlannedCase& other) {
  // One backend lists a card twice if two drivers reach it.
  return one.about.device_id() == other.about.device_id() ||
         is_one_device(*one.facts, *other.facts);
}

}  // namespace

std::vector<ParallelBatch> parallel_batches_of(const std::vector<const PlannedCase*>& cases,
                                               Pace pace) {
  std::vector<ParallelBatch> batches;
  std::map<std::string, std::pair<const PlannedCase*, size_t>> latest;  // Of each device.
  size_t first_open = 0;
  for (const PlannedCase* each : cases) {
    const bool is_alone = pace == Pace::in_turn || each->peer != nullptr || each->ranks;
    size_t place = is_alone ? batches.size() : first_open;
    for (const auto& [device, placed] : latest) {
      if (share_hardware(*placed.first, *each)) place = std::max(place, placed.second + 1);
    }
    if (place == batches.size()) batches.emplace_back();
    batches[place].push_back(each);
    if (is_alone) {
      first_open = place + 1;
    } else {
      latest[each->about.device_id()] = {each, place};
    }
  }
  return batches;
}

}  // namespace assay::host
