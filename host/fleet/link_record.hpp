// What `fleet links` keeps in its folder: every measurement of a pair of nodes, and no verdict.
#pragma once

#include <optional>

#include "common/words.hpp"
#include "host/system/record.hpp"

namespace assay::host {

/// Places in a list of nodes.
using NodePair = std::pair<size_t, size_t>;

struct LinkMeasurement {
  uint64_t round = 0;  ///< Those of one round were made at once.
  uint64_t first = 0;
  uint64_t second = 0;
  std::optional<double> gbps{};  ///< Nothing if it failed.
  std::optional<std::string> fault{};
  bool is_wrong = false;  ///< The data that arrived was not what was sent.

  size_t partner_of(size_t node) const { return node == first ? second : first; }

  static constexpr std::array required_keys{"round", "first", "second"};
  static void fields(auto& self, auto&& field) {
    field("round", self.round);
    field("first", self.first);
    field("second", self.second);
    field("gbps", self.gbps);
    field("fault", self.fault);
    field("wrong", self.is_wrong, Unset::omitted_if_default);
  }
};

struct LinkLimits {
  double tolerance = 0.2;
  std::optional<double> min_gbps{};

  ASSAY_FIELDS(tolerance, min_gbps)
};

struct LinkRecord {
  std::string suite{};
  std::string started{};
  Value request{};        ///< The RunRequest of each pair.
  std::string case_id{};  ///< Of the first rate.
  Words nodes;
  uint64_t partners = 0;  ///< For each node; 0 for all the others.
  LinkLimits limits{};    ///< Those that it was measured under, and that a report starts from.
  std::vector<LinkMeasurement> measurements{};  ///< In the order of their rounds.
  std::vector<LinkMeasurement> replaced{};      ///< By --retest.

  uint64_t rounds() const { return measurements.empty() ? 0 : measurements.back().round + 1; }

  static constexpr std::array required_keys{"nodes", "measurements"};
  ASSAY_FIELDS(suite, started, request, case_id, nodes, partners, limits, measurements, replaced)
};

std::string link_record_file(const std::string& folder);

/// Nothing if the folder has none. Throws InputError for one that is damaged.
std::optional<LinkRecord> read_link_record(const std::string& folder);
void write_link_record(const std::string& folder, const LinkRecord& record);

/// Each node meets every other once, or `partners` others, in rounds of n/2 pairs.
std::vector<NodePair> scheduled_pairs(const LinkRecord& record);

}  // namespace assay::host
