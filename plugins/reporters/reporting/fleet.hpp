// Typed views of a fleet, its nodes and their findings, and their text.
#pragma once

#include <string>
#include <vector>

#include "run.hpp"

namespace assay::reporting {

/// Devices of one model, which are judged against each other.
struct DeviceGroup {
  struct Case {
    const Value& fields;
    const std::string& id = fields["id"].text();
    const Value& metric = fields["metric"];
    const Value& median = fields["median"];
    const Value& spread = fields["spread"];
    uint64_t devices = fields["devices"].count();
  };

  const Value& fields;
  const std::string& name = text_in(fields["name"]);
  const std::string& backend = text_in(fields["backend"]);
  const Value& devices = fields["devices"];  ///< How many.
  const Value::List& cases = fields["cases"].list();
};

struct NodeDevice {
  const Value& fields;
  const std::string& id = text_in(fields["id"]);
  const std::string& uuid = text_in(fields["uuid"]);
  const std::string& pci = text_in(fields["pci"]);
  const std::string& driver = text_in(fields["driver"]);
  const std::string& verdict = text_in(fields["verdict"]);
  const Value& group = fields["group"];  ///< Its index; null if it is in none.
  const Value::List& ratios = fields["ratios"].list();
};

struct Fleet {
  static constexpr const char* event = "fleet";
  static constexpr const char* end_event = "fleet_end";

  const Value& fields;
  const std::string& suite = text_in(fields["suite"]);
  const std::string& hostlist = text_in(fields["hostlist"]);  ///< Of the nodes that are not ok.
  const Value::Map& counts = fields["counts"].map();          ///< Of nodes, by verdict.
  const Value::List& groups = fields["groups"].list();
  Words notes = texts_in(fields["notes"]);
  bool passed = fields["passed"] == true;

  uint64_t nodes_not_ok() const;
  /// Such as "Failed: 30 ok, 1 slow, 1 missing."
  std::string outcome() const;
  /// Such as "acceptance on 32 nodes, with a tolerance of 10% and the baseline last-month".
  std::string title() const;
  /// The name of the group of one of a node's devices; empty if it is in none.
  std::string model_of(const NodeDevice& device) const;
};

struct Finding {
  const Value& fields;
  const std::string& verdict = fields["verdict"].text();
  const std::string& reason = fields["reason"].text();
  const std::string& id = text_in(fields["id"]);  ///< Empty unless it is about a case.
  const std::string& device = text_in(fields["device"]);
  const std::string& uuid = text_in(fields["uuid"]);
  const std::string& pci = text_in(fields["pci"]);
};

/// The findings about one device, or about a node as a whole. What is not known is empty.
struct DeviceFindings {
  std::string device;
  std::string uuid;
  std::string pci;
  std::string model{};
  std::vector<Finding> findings{};  ///< At least one: the worst verdict first, then the slowest.

  const Finding& worst() const { return findings.front(); }
  /// What finds it in the rack: "GPU-5e1f, 0000:3b:00.0, NVIDIA H100".
  std::string identity() const;
  /// Such as "and 47 more: 2 failed, 45 slow"; empty if the first `shown` are all.
  std::string rest(size_t shown) const;
};

struct Node {
  static constexpr const char* event = "node";

  const Value& fields;
  const std::string& name = fields["name"].text();
  const std::string& verdict = fields["verdict"].text();
  const Value::List& devices = fields["devices"].list();
  const Value::List& findings = fields["findings"].list();

  /// The node as a whole comes first, and then its devices in their order.
  std::vector<DeviceFindings> findings_by_device(const Fleet& fleet) const;
};

using FleetReport = DocumentReport<Fleet, Node>;

}  // namespace assay::reporting
