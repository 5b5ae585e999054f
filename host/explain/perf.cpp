#include "host/explain/perf.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include <assay/error.hpp>

#include "common/process.hpp"
#include "host/registry/code_listener.hpp"
#include "host/run/interrupt.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

std::string run_perf(const Words& command) {
  // With that variable set, perf would ask servers for debugging symbols.
  const ProgramResult result = run_program(
      {.arguments = command, .group = CommandLine::Group::ours, .variables = {"DEBUGINFOD_URLS="}});
  check_interrupt();
  if (result.end.succeeded()) return result.out;
  Words lines = split(trim(result.err), '\n');
  lines.resize(std::min<size_t>(lines.size(), 3));
  throw Unavailable("perf " + command.at(1) + " " + result.end.text() + ": " + join(lines, " "));
}

std::string perf_time(Duration time) {
  constexpr int64_t billion = 1'000'000'000;
  return fmt::format("{}.{:09}", time.count() / billion, time.count() % billion);
}

/// "ADDRESS FUNCTION (LIBRARY)", where the library is an absolute path or is in brackets.
std::optional<HotSpot> read_sample(std::string_view row) {
  const size_t function = row.find_first_not_of("0123456789abcdef");
  const size_t library = std::min(row.find(" (/"), row.find(" (["));
  if (!row.ends_with(')') || library == std::string_view::npos || row[function] != ' ' ||
      library <= function)
    return std::nullopt;
  HotSpot spot{1, name_in(std::string(row.substr(library + 2, row.size() - library - 3))),
               std::string(trim(row.substr(function, library - function)))};
  if (spot.function == "[unknown]") spot.function.clear();
  return spot;
}

/// Samples of one line count together, and so do those of one function that have no line.
std::vector<HotSpot> hottest_first(const std::vector<HotSpot>& samples) {
  std::map<std::tuple<std::string, std::string, std::string, uint64_t>, HotSpot> by_place;
  for (const HotSpot& each : samples) {
    const auto [place, is_new] = by_place.try_emplace(
        {each.library, each.line > 0 ? "" : each.function, each.file, each.line}, each);
    if (!is_new) ++place->second.samples;
  }
  std::vector<HotSpot> spots;
  spots.reserve(by_place.size());
  for (const auto& [place, spot] : by_place) spots.push_back(spot);
  std::ranges::stable_sort(spots, std::greater(), &HotSpot::samples);
  return spots;
}

}  // namespace

PerfRecording::PerfRecording(const std::string& folder) : file_(free_path(folder, "perf.data")) {
  if (!find_program("perf")) throw Unavailable("perf is not installed");
  Words trial = wrapper();
  trial.emplace_back("true");
  std::ranges::replace(trial, file_, std::string("/dev/null"));
  std::erase(trial, "--quiet");
  run_perf(trial);
}

Words PerfRecording::wrapper() const {
  // The clock is that of a TimedSpan.
  return {"perf",           "record", "--quiet", "--no-buildid", "--no-buildid-cache",
          "--no-bpf-event", "--freq", "1999",    "--clockid",    "CLOCK_MONOTONIC",
          "--output",       file_,    "--"};
}

std::vector<HotSpot> PerfRecording::hot_spots(const TimedSpan& span,
                                              const Words& own_libraries) const {
  Words command{"perf",     "script",    "--input",
                file_,      "--time",    perf_time(span.from) + "," + perf_time(span.to),
                "--fields", "ip,sym,dso"};
  std::vector<HotSpot> samples = read_perf_script(run_perf(command));
  if (!own_libraries.empty()) {
    command.back() += ",srcline";
    command.insert(command.end(), {"--full-source-path", "--dsos", join(own_libraries, ",")});
    std::erase_if(samples,
                  [&](const HotSpot& each) { return contains(own_libraries, each.library); });
    for (HotSpot& each : read_perf_script(run_perf(command))) samples.push_back(std::move(each));
  }
  std::vector<HotSpot> spots = hottest_first(samples);
  if (spots.empty()) throw Unavailable("perf took no sample of it");
  for (HotSpot& spot : spots) {
    if (!spot.file.starts_with('/') || !is_file(spot.file)) continue;
    const Words lines = split(try_read_file(spot.file).value_or(""), '\n');
    if (spot.line <= lines.size()) spot.source = trim(lines[spot.line - 1]);
  }
  return spots;
}

std::string PerfRecording::annotation(const HotSpot& spot) const {
  std::string text = run_perf({"perf", "annotate", "--input", file_, "--stdio", "--dsos",
                               spot.library, "--symbol", spot.function});
  if (text.empty()) throw Unavailable("perf annotate printed nothing.");
  return text;
}

std::vector<HotSpot> read_perf_script(const std::string& script) {
  std::vector<HotSpot> samples;
  for (const std::string& line : split(script, '\n')) {
    const std::string row(trim(line));
    if (auto sample = read_sample(row)) {
      samples.push_back(std::move(*sample));
    } else if (const size_t colon = row.rfind(':');
               colon != std::string::npos && !samples.empty()) {
      HotSpot& last = samples.back();
      last.line = std::strtoull(row.c_str() + colon + 1, nullptr, 10);
      if (last.line > 0) last.file = row.substr(0, colon);
    }
  }
  return samples;
}

}  // namespace assay::host
