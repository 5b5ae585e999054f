// The nodes that are not ok, with the devices at fault and the evidence. Their host list comes
// last, where a terminal leaves it in view.
#pragma once

#include "page.hpp"
#include "wording/figures.hpp"
#include "wording/fleet.hpp"
#include "wording/headings.hpp"

namespace assay::table {

class FleetTable : public Report {
 public:
  FleetTable(Output output, const Value& options) : page_(output), all_(options["all"] == true) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "fleet") print_heading(data);
    if (name == "node" && data["verdict"] != "ok") print_node(data);
    if (name == "fleet_end") print_footing();
  }

 private:
  static constexpr size_t name_start = 9;
  /// Where each column of a group ends.
  struct Ends {
    static constexpr size_t id = 68;
    static constexpr size_t median = 82;
    static constexpr size_t spread = 91;
    static constexpr size_t devices = page_width;
  };

  static Ink ink_of(std::string_view verdict) {
    return verdict == "slow" || verdict == "differs" ? Ink::yellow : Ink::red;
  }

  void print_heading(const Value& fleet) {
    constexpr uint64_t few_nodes = 10;
    fleet_ = fleet;
    shown_ = all_ ? SIZE_MAX : wording::troubled_nodes(fleet) <= few_nodes ? 3 : 1;
    page_.name(0, wording::title_of_fleet(fleet), Ink::bold);
    page_.paragraph(0, wording::outcome_of_fleet(fleet),
                    fleet["passed"] == true ? Ink::green : Ink::red);
  }

  void print_node(const Value& node) {
    const std::string& verdict = node["verdict"].text();
    page_.end_line();
    page_.put(verdict + " ", ink_of(verdict));
    page_.name(name_start, node["name"].text(), Ink::bold);
    for (const wording::Suspect& suspect : wording::suspects_in(node, fleet_)) print(suspect);
  }

  void print(const wording::Suspect& suspect) {
    const std::string identity = suspect.identity();
    const bool is_device = !suspect.device.empty() || !identity.empty();
    if (is_device) {
      page_.label(name_start, page_width / 2, suspect.device + "  ", ink_of(suspect.verdict()));
      page_.name(std::max(page_.column(), name_start), identity);
    }
    const size_t indent = name_start + (is_device ? 2 : 0);
    for (size_t index = 0; index < std::min(shown_, suspect.findings.size()); ++index) {
      const Value& finding = *suspect.findings[index];
      if (finding.has("id")) page_.name(indent, finding["id"].text(), Ink::faint);
      page_.message(indent + (finding.has("id") ? 2 : 0), finding["reason"].text(), all_,
                    Ink::plain);
    }
    if (const std::string rest = suspect.rest(shown_); !rest.empty()) {
      page_.paragraph(indent, rest, Ink::faint);
      any_rest_ = true;
    }
  }

  void print_numbers(std::string_view median, std::string_view spread, std::string_view devices,
                     Ink ink) {
    page_.put_before(Ends::median, median, ink);
    page_.put_before(Ends::spread, spread, ink);
    page_.put_before(Ends::devices, devices, ink);
    page_.end_line();
  }

  void print_group(const Value& group) {
    page_.end_line();
    page_.label(0, Ends::id, wording::title_of_group(group), Ink::bold);
    print_numbers("median", "spread", "devices", Ink::faint);
    for (const Value& each : group["cases"].list()) {
      page_.label(2, Ends::id, each["id"].text());
      print_numbers(wording::metric_figure(each["median"], each["metric"]),
                    wording::percent_figure(each["spread"]),
                    std::to_string(each["devices"].count()), Ink::plain);
    }
  }

  void print_footing() {
    if (any_rest_) {
      page_.end_line();
      page_.paragraph(0, "--format table,all=true shows every finding.", Ink::faint);
    }
    for (const Value& group : fleet_["groups"].list()) print_group(group);
    page_.list("Notes", fleet_["notes"], Ink::bold);
    const std::string& hosts = wording::text_in(fleet_["hostlist"]);
    page_.end_line();
    if (hosts.empty()) return page_.paragraph(0, "No node is named.", Ink::faint);
    page_.paragraph(0, "The nodes that are not ok:", Ink::red);
    page_.put(hosts);  // On one line however long it is, so that it can be copied.
    page_.end_line();
  }

  Page page_;
  bool all_;
  Value fleet_;
  size_t shown_ = 0;  ///< Of each device's findings.
  bool any_rest_ = false;
};

}  // namespace assay::table
