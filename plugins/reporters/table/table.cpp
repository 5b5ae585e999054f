// A group of rows for each problem, with the fastest first and the causes of failures beneath.
#include <algorithm>

#include <assay/text.hpp>

#include "cells.hpp"
#include "page.hpp"

namespace assay::table {
namespace {

/// Where each column ends.
namespace ends {
constexpr size_t label = 23;
constexpr size_t time = 31;
constexpr size_t interval = 39;
constexpr size_t arithmetic = 56;
constexpr size_t memory = 69;
constexpr size_t efficiency = 81;
constexpr size_t speedup = 92;
constexpr size_t speedup_interval = page_width;
}  // namespace ends

/// Texts that many cases may share, each kept once with the names of those that have it.
class Remarks {
 public:
  struct Remark {
    std::string text;
    std::string first;
    uint64_t more = 0;
  };

  void add(const std::string& text, const std::string& name) {
    constexpr size_t look_back = 64;  // Most texts differ in a long run, and searching all is slow.
    const auto oldest =
        remarks_.end() - static_cast<ptrdiff_t>(std::min(remarks_.size(), look_back));
    const auto same =
        std::find_if(oldest, remarks_.end(), [&](const Remark& each) { return each.text == text; });
    if (same == remarks_.end()) {
      remarks_.push_back({text, name});
    } else {
      ++same->more;
    }
  }

  void print(Page& page, const char* heading, Ink ink) const {
    if (remarks_.empty()) return;
    page.end_line();
    page.paragraph(0, heading, ink);
    for (const Remark& remark : remarks_) {
      page.paragraph(
          2,
          remark.first + (remark.more > 0 ? ", and " + std::to_string(remark.more) + " more" : ""));
      page.paragraph(4, remark.text, Ink::faint);
    }
  }

 private:
  std::vector<Remark> remarks_;
};

class TableReport : public Report {
 public:
  TableReport(Output output, const Value& /*options*/) : page_(output) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "run") print_heading(data);
    if (name == "problem") problem_ = data;
    if (name == "result") take(data);
    if (name == "problem_end") print_group(std::exchange(group_, {}));
    if (name == "run_end") print_footing();
  }

 private:
  void print_heading(const Value& run) {
    page_.paragraph(
        0,
        run["suite"].text() + " on " + run["machine"]["name"].text() + ", " + run["started"].text(),
        Ink::bold);
    for (const Value& device : run["devices"].list()) {
      page_.put(device["id"].text() + "  ");
      page_.paragraph(page_.column(), summary_of_device(device), Ink::faint);
    }
    if (run["complete"] == false) page_.paragraph(0, "This run was cut short.", Ink::red);
  }

  void print_column_names() {
    page_.end_line();
    page_.put("  solution", Ink::faint);
    page_.put_before(ends::time, "median", Ink::faint);
    page_.put_before(ends::interval, "95% CI", Ink::faint);
    page_.put_before(ends::arithmetic, "arithmetic", Ink::faint);
    page_.put_before(ends::memory, "memory", Ink::faint);
    page_.put_before(ends::efficiency, "of peak", Ink::faint);
    page_.put_before(ends::speedup, "speed-up", Ink::faint);
    page_.end_line();
  }

  void take(const Value& result) {
    const std::string& id = result["id"].text();
    for (const Value& warning : result["warnings"].list()) warnings_.add(warning.text(), id);
    if (result["status"] == "skipped") {
      skips_.add(result["message"].text(), id);
    } else {
      group_.push_back(result);
    }
  }

  void print_group(const Value::List& group) {
    if (group.empty()) return;
    if (std::exchange(is_first_group_, false)) {
      print_column_names();
    } else {
      page_.end_line();
    }
    print_title(group.front());

    Value::List times_ns;
    for (const Value& result : group) {
      if (result.has("time_ns")) times_ns.push_back(result["time_ns"]["median"]);
    }
    const auto slowest = std::max_element(
        times_ns.begin(), times_ns.end(),
        [](const Value& one, const Value& other) { return one.real() < other.real(); });
    for (const Value& result : group) print_row(result, times_ns.size() > 1 ? *slowest : Value());
  }

  void print_title(const Value& first) {
    const std::string& title = problem_["id"].text();
    const std::string method = method_of(first);
    const std::string device =
        problem_["device"].is_null() ? "-" : std::to_string(problem_["device"].count());
    const std::string place =
        problem_["backend"].text() + ":" + device + (method.empty() ? "" : ", " + method);
    if (text_width(printable(title)) + 2 + text_width(printable(place)) <= page_width) {
      page_.put(title + "  ", Ink::bold);
    } else {
      page_.paragraph(0, title, Ink::bold);
    }
    page_.paragraph(2, place, Ink::faint);
  }

  void print_label(const Value& result, bool has_won) {
    const std::string label = label_of(result, problem_);
    page_.put(has_won ? "* " : "  ", Ink::green);
    if (2 + text_width(printable(label)) > ends::label) {
      page_.paragraph(2, label, has_won ? Ink::green : Ink::plain);
    } else {
      page_.put(label, has_won ? Ink::green : Ink::plain);
    }
  }

  void print_row(const Value& result, const Value& slowest_ns) {
    const bool has_won = result["rank"] == 0 && slowest_ns.is_number();
    any_won_ = any_won_ || has_won;
    print_label(result, has_won);
    if (result.has("time_ns")) {
      print_numbers(result, cells_of(result, slowest_ns, page_.unicode()));
      if (result["status"] != "ok")
        page_.paragraph(4, result["status"].text() + ": " + result["message"].text(), Ink::yellow);
    } else {
      page_.put_before(ends::time, result["status"].text(), Ink::red);
      page_.end_line();
      page_.paragraph(4, result["message"].text(), Ink::red);
    }
  }

  void print_numbers(const Value& result, Cells cells) {
    const bool is_unsettled = result["converged"] == false;
    any_unsettled_ = any_unsettled_ || is_unsettled;
    page_.put_before(ends::time, (is_unsettled ? "~" : "") + cells.time,
                     is_unsettled ? Ink::yellow : Ink::plain);
    page_.put_before(ends::interval, cells.interval, Ink::faint);
    page_.put_before(ends::arithmetic, cells.arithmetic);
    page_.put_before(ends::memory, cells.memory);
    page_.put_before(ends::efficiency, cells.efficiency, Ink::faint);
    page_.put_before(ends::speedup, cells.speedup);
    page_.put_before(ends::speedup_interval, cells.speedup_interval, Ink::faint);
    page_.end_line();

    if (result["details"]["repacks_inputs"] == true)
      cells.others.emplace_back("inputs repacked, untimed");
    if (result["validation"]["verdict"] == "passed") {
      ++verified_;
    } else {
      cells.others.emplace_back("answer not checked");
    }
    std::string notes;
    for (const std::string& note : cells.others) notes += (notes.empty() ? "" : "; ") + note;
    if (!notes.empty()) page_.paragraph(4, notes, Ink::faint);
  }

  void print_footing() {
    skips_.print(page_, "Skipped", Ink::bold);
    warnings_.print(page_, "Warnings", Ink::yellow);
    if (is_first_group_) return;
    page_.end_line();
    std::string legend =
        std::to_string(verified_) + (verified_ == 1 ? " answer" : " answers") + " verified.";
    if (any_won_) legend += "  * fastest; speed-up is over the baseline, or else the slowest.";
    if (any_unsettled_)
      legend += "\n~ stopped by max_time or max_iterations before its rule was met.";
    page_.paragraph(0, legend, Ink::faint);
  }

  Page page_;
  Value problem_;
  Value::List group_;
  Remarks skips_;
  Remarks warnings_;
  uint64_t verified_ = 0;
  bool is_first_group_ = true;
  bool any_won_ = false;
  bool any_unsettled_ = false;
};

}  // namespace
}  // namespace assay::table

ASSAY_PLUGIN(plugin) {
  assay::add_reporter<assay::table::TableReport>(
      plugin, {.name = "table", .help = "Each problem's solutions side by side, for a terminal"});
}
