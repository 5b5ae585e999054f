#include "host/explain/page.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "common/text.hpp"
#include "common/unicode.hpp"
#include "host/abi/facts.hpp"
#include "host/explain/bottleneck.hpp"

namespace assay::host {
namespace {

using PageRows = std::vector<Words>;

constexpr size_t page_width = 100;

/// The lines after the first start at `hang`.
std::string paragraph(const std::string& text, std::string lead = "  ", size_t hang = 2) {
  std::string lines;
  for (const std::string& given : split(text, '\n')) {
    for (const std::string& line : wrapped(given, page_width - std::min(hang, page_width / 2))) {
      lines += lead + line + "\n";
      lead.assign(hang, ' ');
    }
  }
  return lines;
}

/// The last column wraps.
std::string aligned(const PageRows& rows) {
  std::vector<size_t> widths;
  for (const Words& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], text_width(printable(row[at])));
  }
  std::string lines;
  for (const Words& row : rows) {
    std::string lead = "  ";
    for (size_t at = 0; at + 1 < row.size(); ++at) {
      const std::string cell = printable(row[at]);
      lead += cell + std::string(widths[at] - text_width(cell) + 2, ' ');
    }
    lines += row.back().empty() ? lead.substr(0, lead.find_last_not_of(' ') + 1) + "\n"
                                : paragraph(row.back(), lead, text_width(lead));
  }
  return lines;
}

std::string section(const std::string& title, const std::string& body) {
  return body.empty() ? "" : "\n" + printable(title) + "\n" + body;
}

std::string place_text(const std::string& file, uint64_t line, const std::string& folder) {
  const bool is_within = file.starts_with(folder + "/");
  return fmt::format("{}:{}", file.substr(is_within ? folder.size() + 1 : 0), line);
}

std::string summary_lines(const CaseEvidence& evidence) {
  const Facts facts(evidence.facts);
  const std::string device = facts.name().value_or("the device");
  if (!evidence.result) {
    return paragraph("Compiled for " + device +
                     " with no device, so nothing was timed or checked. --target names another.");
  }
  const Round& found = evidence.result->found;
  if (!evidence.result->time)
    return paragraph("It has no time. " + name_of(found.status) + ": " + found.message);
  Words method{device, name_of(found.method.cache.value_or(Cache::warm)) + " cache"};
  if (found.method.threads) method.push_back(counted(*found.method.threads, "thread"));
  const bool is_checked = found.validation.verdict == CheckVerdict::passed;
  std::string answer = is_checked ? "is right" : "was not checked";
  if (const auto tolerance = found.validation.rms_tolerance; tolerance && is_checked) {
    answer = fmt::format("has an rms error of {:.3g}%, within its tolerance of {:.3g}%",
                         100 * found.validation.rms_error.value_or(0), 100 * *tolerance);
  }
  return paragraph(fmt::format("{} on {}. The answer {}.", time_text(evidence.result->time->median),
                               join(method), answer));
}

std::string bottleneck_lines(const CaseEvidence& evidence) {
  if (!evidence.result || !evidence.result->time) return "";
  const Bottleneck found = find_bottleneck(evidence);
  PageRows rows;
  for (const LimitReading& each : found.readings)
    rows.push_back({each.name, share_text(each.share), each.basis});
  return paragraph(found.conclusion) + (rows.empty() ? "" : "\n") + aligned(rows);
}

std::string counter_lines(const CaseEvidence& evidence) {
  if (!evidence.result) return "";
  const Value& metrics = evidence.result->found.metrics;
  PageRows rows;
  for (const FieldSpec& counter : evidence.counters) {
    if (metrics[counter.name].is_number())
      rows.push_back({counter.name, short_number_text(metrics[counter.name].real()), counter.help});
  }
  if (metrics.has("instructions") && metrics["cycles"].otherwise(0).real() > 0) {
    rows.push_back({"instructions per cycle",
                    short_number_text(metrics["instructions"].real() / metrics["cycles"].real()),
                    ""});
  }
  return aligned(rows);
}

std::string hot_spot_section(const std::vector<HotSpot>& spots, const std::string& folder) {
  constexpr size_t most_rows = 10;
  constexpr size_t longest_name = 200;
  uint64_t samples = 0;
  for (const HotSpot& spot : spots) samples += spot.samples;
  PageRows rows;
  for (const HotSpot& spot : spots) {
    const double share = static_cast<double>(spot.samples) / static_cast<double>(samples);
    if (rows.size() == most_rows || (share < 0.01 && !rows.empty())) break;
    const std::string what = !spot.source.empty()     ? spot.source
                             : !spot.function.empty() ? spot.function
                                                      : "(no symbols)";
    rows.push_back({share_text(share),
                    spot.source.empty() ? spot.library : place_text(spot.file, spot.line, folder),
                    std::string(cut_to_width(printable(what), longest_name))});
  }
  return section("Hottest lines, in " + counted(samples, "sample") + " by perf", aligned(rows));
}

std::string loop_lines(std::vector<LoopRemark> loops, const std::string& folder) {
  constexpr size_t most_rows = 40;
  std::ranges::stable_sort(loops, {}, [](const LoopRemark& loop) {
    return std::tie(loop.file, loop.line, loop.column);
  });
  PageRows rows;
  for (const LoopRemark& loop : loops) {
    if (rows.size() == most_rows)
      return aligned(rows) + paragraph(fmt::format("and {} more", loops.size() - most_rows));
    rows.push_back({place_text(loop.file, loop.line, folder),
                    loop.vectorised ? "vectorised" : "not vectorised", loop.remark});
  }
  return aligned(rows);
}

std::string occupancy_text(const KernelUsage& kernel, double occupancy) {
  std::string text = share_text(occupancy);
  text += kernel.block_threads ? " in blocks of " + counted(*kernel.block_threads, "thread")
                               : " at most, in blocks of any size";
  if (!kernel.occupancy_limit.empty()) text += ", limited by " + kernel.occupancy_limit;
  return occupancy > 0 ? text : text + ", so it cannot be launched";
}

std::string kernel_section(const KernelUsage& kernel) {
  PageRows rows{{"registers", fmt::format("{} for each thread", kernel.registers)}};
  if (kernel.scalar_registers)
    rows.push_back({"scalar registers", fmt::format("{} for each wave", *kernel.scalar_registers)});
  if (const auto bytes = kernel.spill_bytes)
    rows.push_back({"spills", *bytes > 0 ? bytes_text(*bytes) + " of stores" : "none"});
  if (const auto count = kernel.spilled_registers)
    rows.push_back({"spills", *count > 0 ? counted(*count, "register") : "none"});
  if (const uint64_t bytes = kernel.stack_bytes.value_or(0); bytes > 0)
    rows.push_back({"stack", bytes_text(bytes) + " for each thread, in the device's memory"});
  if (const auto bytes = kernel.shared_bytes) {
    const char* scope = kernel.block_threads ? " for each block" : " declared for each block";
    rows.push_back({"shared memory", bytes_text(*bytes) + scope});
  }
  if (kernel.occupancy) rows.push_back({"occupancy", occupancy_text(kernel, *kernel.occupancy)});
  return section("Kernel " + kernel.name + ", for " + kernel.target, aligned(rows));
}

std::string note_lines(const CaseEvidence& evidence) {
  std::string lines;
  for (const std::string& note : evidence.code.notes) lines += paragraph(note, "  - ", 4);
  if (!evidence.result) return lines;
  for (const std::string& warning : evidence.result->found.warnings)
    lines += paragraph("Warning: " + warning, "  - ", 4);
  return lines;
}

}  // namespace

std::string explanation_page(const CaseEvidence& evidence, const std::string& folder) {
  std::string page =
      printable(evidence.id) + "\n" + summary_lines(evidence) +
      section("Bottleneck", bottleneck_lines(evidence)) +
      section("Counters, for one operation", counter_lines(evidence)) +
      hot_spot_section(evidence.hot_spots, folder) +
      section("Loops, in the compiler's words", loop_lines(evidence.code.loops, folder));
  for (const KernelUsage& kernel : evidence.code.kernels) page += kernel_section(kernel);
  PageRows files;
  for (const KeptFile& file : evidence.code.files) files.push_back({file.name, file.contents});
  return page + section("Notes", note_lines(evidence)) + section("Files", aligned(files));
}

}  // namespace assay::host
