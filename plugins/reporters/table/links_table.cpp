#include "links_table.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/text.hpp"
#include "reporting/number_format.hpp"

namespace assay::table {
namespace {

constexpr size_t most_matrix_nodes = 12;

Style link_style(const Value& verdict) {
  if (verdict == "ok") return Style::plain;
  return verdict == "unsure" ? Style::yellow : Style::red;
}

std::string suspect_text(const Value& finding) {
  const Words nodes = reporting::texts_in(finding["nodes"]);
  const std::string& hostlist = finding["hostlist"].text();
  if (finding["suspect"] == "node") return fmt::format("node {}", hostlist);
  if (finding["suspect"] == "group") return fmt::format("nodes {}", hostlist);
  if (finding["suspect"] == "link") return fmt::format("link {}", join(nodes, " - "));
  if (nodes.size() == 2) return fmt::format("{}, {} or their link", nodes[0], nodes[1]);
  return nodes.empty() ? "the fleet" : hostlist;
}

}  // namespace

void LinksTable::add(const LinksRow& row) {
  ++nodes_;
  if (row.fields["gbps"].list().size() <= most_matrix_nodes) rows_.push_back(row.fields);
}

void LinksTable::end() {
  const Value& fields = head().fields;
  out_.name(0,
            fmt::format("{} on {}: {} in {}", fields["suite"].text(), counted(nodes_, "node"),
                        counted(fields["pairs"].count(), "pair"),
                        counted(fields["rounds"].count(), "round")),
            Style::bold);
  if (!fields["usual_gbps"].is_null()) {
    out_.name(0, fields["case"].text(), Style::faint);
    out_.paragraph(0, fmt::format("The usual rate is {} each way. A pair below {} is slow.",
                                  reporting::format_metric(fields["usual_gbps"], "gbps"),
                                  reporting::format_metric(fields["threshold_gbps"], "gbps")));
  }
  const std::string findings = counted(head().findings.size(), "finding");
  if (head().verdict == "ok") {
    out_.paragraph(0, "Passed.", Style::green);
  } else {
    out_.paragraph(
        0, fmt::format("{}: {}.", head().verdict == "unsure" ? "Inconclusive" : "Failed", findings),
        link_style(fields["verdict"]));
  }
  print_findings();
  print_matrix();
  out_.list("Notes", reporting::texts_in(fields["notes"]), Style::bold);
  if (head().hostlist.empty()) return;
  out_.section("The nodes at fault:", Style::red);
  out_.put(head().hostlist);
  out_.end_line();
}

void LinksTable::print_findings() {
  constexpr size_t most_findings = 40;
  constexpr size_t indent = 9;
  const size_t all = head().findings.size();
  const size_t shown = shows_all_ ? all : std::min(all, most_findings);
  for (size_t index = 0; index < shown; ++index) {
    const Value& finding = head().findings[index];
    out_.end_line();
    out_.put(finding["verdict"].text(), link_style(finding["verdict"]));
    out_.name(indent, suspect_text(finding), Style::bold);
    out_.name(indent, finding["reason"].text());
  }
  if (shown < all) {
    out_.section(
        fmt::format("And {} more. --format table,all=true shows every finding.", all - shown),
        Style::faint);
  }
}

void LinksTable::print_matrix() {
  constexpr size_t name_end = 16;
  constexpr size_t cell_width = 7;
  const Value& usual = head().fields["usual_gbps"];
  if (rows_.empty() || usual.is_null()) return;
  const auto column_end = [&](size_t column) { return name_end + cell_width * (column + 1); };
  const bool is_in_megabytes = usual.real() < 1;
  out_.end_line();
  out_.put(is_in_megabytes ? "MB/s" : "GB/s", Style::faint);
  for (size_t column = 0; column < rows_.size(); ++column) {
    // Nodes' names differ at their ends.
    const std::string& name = rows_[column]["name"].text();
    const std::string host = name.substr(0, name.find('.'));
    out_.put_right_aligned(column_end(column) - 1,
                           host.substr(host.size() - std::min(host.size(), cell_width - 1)),
                           Style::faint);
  }
  out_.end_line();
  for (const Value& row : rows_) {
    out_.label(0, name_end, row["name"].text(), link_style(row["verdict"]));
    for (size_t column = 0; column < rows_.size(); ++column) {
      const Value& verdict = row["pairs"].list().at(column);
      const Value& gbps = row["gbps"].list().at(column);
      const std::string text = gbps.is_number()
                                   ? short_number_text(gbps.real() * (is_in_megabytes ? 1e3 : 1))
                               : verdict.is_null() ? "-"
                                                   : "fail";
      const bool is_bad = !verdict.is_null() && verdict != "ok";
      out_.put_right_aligned(column_end(column) - (is_bad ? 0 : 1), is_bad ? text + "!" : text,
                             is_bad ? Style::red : Style::plain);
    }
    out_.end_line();
  }
}

}  // namespace assay::table
