#include "host/plan/rank_layout.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "host/abi/facts.hpp"

namespace assay::host {
namespace {

/// Throws Unsupported.
RankLayout lay_out(const PlannedCase& planned, uint64_t ranks, const std::vector<Target>& devices,
                   const Cluster& cluster) {
  if (planned.settings->method.timer.value_or(wall_timer) != wall_timer)
    throw Unsupported("a collective is timed by the wall clock; remove `timer`");
  const uint64_t per_node = ranks / cluster.node_count();
  if (ranks % cluster.node_count() != 0) {
    throw Unsupported(fmt::format("{} cannot be spread evenly over {} nodes",
                                  counted(ranks, "rank"), cluster.node_count()));
  }
  if (per_node > devices.size() && !Facts(*planned.facts).is_cpu()) {
    throw Unsupported(
        fmt::format("{} ranks on one node need a device each, and the run has {} of {}", per_node,
                    devices.size(), planned.about.backend));
  }
  RankLayout layout{cluster, {}};
  for (uint64_t place = 0; place < per_node; ++place) {
    const Target& target = devices[place % devices.size()];
    layout.devices.push_back({target.device.value_or(0), target.facts});
  }
  return layout;
}

/// What an id must say besides the first device and the number of ranks.
Words layout_settings(const PlannedCase& planned, const Cluster& cluster) {
  Words settings;
  if (cluster.node_count() > 1) settings.push_back(fmt::format("nodes={}", cluster.node_count()));
  if (!planned.ranks) return settings;
  Words indices;
  uint64_t last = 0;
  for (const RankLayout::Device& device : planned.ranks->devices) {
    if (add_once(indices, std::to_string(device.index))) last = device.index;
  }
  if (last != planned.ranks->devices.front().index + indices.size() - 1)
    settings.push_back("devices=" + join(indices, "+"));
  return settings;
}

}  // namespace

std::vector<Target> leading_targets(const WorkloadOffer& workload, std::vector<Target> targets) {
  if (workload.ranks_param() == nullptr) return targets;
  std::set<std::string> led;
  std::erase_if(targets, [&](const Target& target) {
    return !target.absence && !led.insert(target.backend).second;
  });
  return targets;
}

std::vector<Target> targets_led_by(const Target& leader, const std::vector<Target>& targets) {
  std::vector<Target> led;
  for (const Target& target : targets) {
    if (target.backend == leader.backend && !target.absence) led.push_back(target);
  }
  return led;
}

FieldTexts with_usual_ranks(FieldTexts params, const WorkloadOffer& workload, uint64_t devices,
                            const Cluster& cluster) {
  const FieldSpec* field = workload.ranks_param();
  if (field == nullptr ||
      std::ranges::count(params, field->name, &FieldTexts::value_type::first) > 0)
    return params;
  const uint64_t ranks = std::max<uint64_t>(devices, 1) * cluster.node_count();
  params.emplace_back(field->name, std::to_string(std::max<uint64_t>(ranks, 2)));
  return params;
}

void place_ranks(PlannedCase& planned, const std::vector<Target>& devices, const Cluster& cluster) {
  const FieldSpec* field = planned.workload->ranks_param();
  Case& about = planned.about;
  if (field == nullptr) {
    if (cluster.is_remote() && !planned.verdict) {
      planned.verdict = {Status::skipped, about.workload +
                                              " is not a collective; to measure each node by "
                                              "itself, use `assay fleet run`"};
    }
    return;
  }
  try {
    if (!planned.verdict && planned.facts != nullptr) {
      planned.ranks = std::make_shared<const RankLayout>(
          lay_out(planned, about.params[field->name].count(), devices, cluster));
    }
  } catch (const Unsupported& refusal) {
    planned.verdict = {Status::skipped, refusal.what()};
  }
  Words settings = split(about.settings, ',');
  for (const std::string& each : layout_settings(planned, cluster)) settings.push_back(each);
  about.settings = join(settings, ",");
  about.id = about.id_with("");
}

}  // namespace assay::host
