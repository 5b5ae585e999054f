// The nodes of a fleet side by side. docs/fleets.md has the document that it becomes.
#pragma once

#include <array>
#include <optional>

#include <assay/value.hpp>

#include "common/words.hpp"
#include "host/system/record.hpp"

namespace assay::host {

inline constexpr uint64_t fleet_format = 1;

/// From the best to the worst.
enum class Health { ok, slow, differs, failed, missing };
constexpr std::array<std::string_view, 5> names_of(Health /*type*/) {
  return {"ok", "slow", "differs", "failed", "missing"};
}

/// Like devices' rates over their own in the baseline, less 1.
struct RateChanges {
  double median = 0;
  double min = 0;
  double max = 0;
  uint64_t devices = 0;

  ASSAY_FIELDS(median, min, max, devices)
};

/// A case as like devices share it.
struct Column {
  std::string id;                  ///< With * for the device's index, unless it has a peer.
  std::string metric;              ///< A rate, so more is better.
  std::optional<uint64_t> peer{};  ///< The index of the other device that it uses.
  std::optional<double> median{};
  std::optional<double> spread{};  ///< A robust deviation, as a share of the median.
  uint64_t devices = 0;            ///< Those that have a rate.
  std::optional<RateChanges> change{};

  static constexpr bool writes_nulls = true;
  ASSAY_FIELDS(id, metric, median, spread, devices, change)
};

/// Devices of one backend and one name.
struct Group {
  std::string name;
  std::string backend;
  uint64_t devices = 0;
  std::vector<Column> columns{};

  /// "NVIDIA H100 (cuda)"
  std::string title() const { return name + " (" + backend + ")"; }

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("backend", self.backend);
    field("devices", self.devices);
    field("cases", self.columns);
  }
};

struct FleetDevice {
  uint64_t index = 0;
  size_t group = 0;
  Value facts;
  std::vector<double> rates{};                   ///< By its group's columns; 0 where it has none.
  std::vector<std::optional<double>> changes{};  ///< Of those since the baseline, as shares.
  Value errors{};  ///< How far each counter of corrected errors rose, over all its cases.

  double rate(size_t column) const { return column < rates.size() ? rates[column] : 0; }
};

/// What is unknown or does not apply is unset.
struct FleetFinding {
  Health verdict = Health::failed;
  std::string reason;
  std::optional<std::string> device{};  ///< Its id.
  std::optional<std::string> id{};      ///< The case's.
  std::optional<std::string> metric{};
  Value value{};
  Value median{};
  Value baseline{};
  std::optional<std::string> peer{};  ///< The id of the other device that its case uses.
};

struct FleetNode {
  std::string name;
  std::vector<FleetDevice> devices{};
  std::vector<FleetFinding> findings{};
  std::string host{};  ///< Set if `name` is its folder's, as several runs have this host.

  Health verdict() const;
  bool has_finding_about(const std::string& case_id) const;
};

struct Fleet {
  std::string suite;
  double tolerance = 0.1;
  std::optional<std::string> baseline;
  std::string hostlist;  ///< Of the nodes that are not ok.
  Words notes;
  std::vector<Group> groups;
  std::vector<FleetNode> nodes;

  bool has_passed() const;
  /// "cuda:3"
  std::string id_of(const FleetDevice& device) const;
  /// Of nodes, by the name of each verdict.
  Value counts() const;

  /// The document without its nodes. It is never read back.
  static void fields(const Fleet& self, auto&& field) {
    field("format", fleet_format);
    field("suite", self.suite);
    field("tolerance", self.tolerance);
    field("baseline", self.baseline, Unset::null);
    field("passed", self.has_passed());
    field("counts", self.counts());
    field("hostlist", self.hostlist);
    field("notes", self.notes);
    field("groups", self.groups);
  }
};

/// An element of the document's `nodes`.
Value node_document(const Fleet& fleet, const FleetNode& node);

}  // namespace assay::host
