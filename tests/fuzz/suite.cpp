// A suite is refused with positions, or it is read as the suite that it spells itself as.
#include "host/results/serial.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/suite/yaml.hpp"
#include "host/system/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace assay::fuzz {
namespace {

using namespace host;

/// Nothing if it is refused.
std::optional<std::string> spelling_of(std::string_view text) {
  try {
    Diagnostics diagnostics;
    const Suite read =
        read_suite(*parse_yaml(text, Position::of("/s"), diagnostics), {}, diagnostics);
    diagnostics.require_none();
    return to_json(suite_to_value(read));
  } catch (const InputError& error) {
    for (const std::string& message : error.messages) {
      require(message.starts_with("/s:") && message[3] >= '1' && message[3] <= '9',
              "this has no position: " + message);
    }
    return std::nullopt;
  }
}

bool check_suite(std::string_view text) {
  const auto spelt = spelling_of(text);
  if (text.find_first_of(std::string_view("\r\0\xfe\xff", 4)) == std::string_view::npos) {
    std::string from_windows = "\xef\xbb\xbf";
    for (const char each : text) from_windows += each == '\n' ? "\r\n" : std::string(1, each);
    require(spelling_of(from_windows) == spelt, "CRLF and a byte-order mark change it");
  }
  if (spelt) require(spelling_of(*spelt) == spelt, "its spelling is another suite: " + *spelt);
  return spelt.has_value();
}

Words suite_seeds() {
  Words texts;
  for (const char* folder : {"suites", "suites/peers", "examples/gemm", "examples/softmax"}) {
    for (const std::string& file : files_in(path_from(SOURCE_FOLDER, folder), ".yaml"))
      texts.push_back(read_file(file));
  }
  texts.emplace_back(R"(x-a: &a {seed: '7', timeout: 1.5s, metadata: {"k": [1, {b: "\u00b5"}]}}
<<: *a
description: |
  a block
require: {gpu: {count: 8, name: ["*H100*"], memory: {min: 80GB}, driver: {min: 580}}}
output: {formats: ["json:a.json"], save: yes, dir: out}
benchmarks:
  - {workload: w, params: [{n: {from: 1, to: 4Ki, times: 4}}], baseline: s, soak: 2min}
  - workload: w
    expect: {time: {max: 2ms}, gflops: {min: 5e1}}
    measure: {strategy: Stable, window: 3, threshold: 5%, rounds: 2, cache: cold, batch: 4}
)");
  return texts;
}

}  // namespace

const Target suite{check_suite, suite_seeds};

}  // namespace assay::fuzz
