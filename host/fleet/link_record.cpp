#include "host/fleet/link_record.hpp"

#include <algorithm>
#include <cmath>

#include <assay/error.hpp>

#include "host/fleet/hostlist.hpp"
#include "host/results/serial.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

constexpr uint64_t link_record_format = 1;

void require_valid(const LinkRecord& record) {
  if (record.nodes.size() < 2) throw Failed("it has fewer than two nodes");
  if (!(record.limits.tolerance > 0 && record.limits.tolerance < 1) ||
      record.limits.min_gbps.value_or(1) <= 0)
    throw Failed("its limits are out of range");
  for (const std::string& node : record.nodes) {
    if (!is_host_name(node)) throw Failed(in_quotes(node) + " is not a valid host name");
  }
  for (const LinkMeasurement& each : record.measurements) {
    if (each.first >= each.second || each.second >= record.nodes.size())
      throw Failed("a measurement is not of two of its nodes");
    if (each.gbps ? !std::isnormal(*each.gbps) || *each.gbps < 0 || each.is_wrong : !each.fault)
      throw Failed("a measurement has neither a rate nor a fault");
  }
  if (!std::ranges::is_sorted(record.measurements, {}, &LinkMeasurement::round))
    throw Failed("its rounds are out of order");
}

}  // namespace

std::string link_record_file(const std::string& folder) { return folder + "/pairs.json"; }

std::optional<LinkRecord> read_link_record(const std::string& folder) {
  const std::string file = link_record_file(folder);
  if (!exists(file)) return std::nullopt;
  try {
    const Value document = from_json(read_file(file));
    require_format(document["format"], link_record_format);
    LinkRecord record = from_value<LinkRecord>(document);
    require_valid(record);
    return record;
  } catch (const std::exception& fault) {
    throw InputError(Position::of(file),
                     std::string("this is not a valid record of `fleet links`: ") + fault.what());
  }
}

void write_link_record(const std::string& folder, const LinkRecord& record) {
  Value::Map document = to_value(record).map();
  document.insert(document.begin(), {"format", link_record_format});
  write_file_atomically(link_record_file(folder), to_json(document) + "\n");
}

// A round-robin tournament by the circle method. With an odd count, one node rests in each round.
std::vector<NodePair> scheduled_pairs(const LinkRecord& record) {
  const size_t count = record.nodes.size();
  const size_t circle = count - 1 + count % 2;
  const size_t rounds =
      record.partners == 0 ? circle : std::min<size_t>(record.partners + count % 2, circle);
  std::vector<NodePair> pairs;
  for (size_t round = 0; round < rounds; ++round) {
    if (circle < count) pairs.emplace_back(round, circle);
    for (size_t step = 1; step <= circle / 2; ++step) {
      const size_t one = (round + step) % circle;
      const size_t other = (round + circle - step) % circle;
      pairs.emplace_back(std::min(one, other), std::max(one, other));
    }
  }
  return pairs;
}

}  // namespace assay::host
