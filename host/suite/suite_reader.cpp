#include "host/suite/suite_reader.hpp"

#include "common/files.hpp"
#include "host/suite/benchmark_reader.hpp"
#include "host/suite/settings.hpp"
#include "host/suite/suite_file.hpp"
#include "host/suite/total_reader.hpp"

namespace assay::host {
namespace {

Words with_settings(Words keys) {
  keys.insert(keys.end(), settings_keys().begin(), settings_keys().end());
  return keys;
}

void check_top_keys(const Reader& reader, Node top, const Node& overrides) {
  Words known = with_settings(
      {"name", "description", "metadata", "preset", "output", "ceilings", "sensors", "require"});
  reader.check_keys(overrides, known);
  known.insert(known.end(), {"extends", "workloads", "totals", "benchmarks"});
  std::erase_if(top.members, [](const auto& member) { return member.key.text.starts_with("x-"); });
  reader.check_keys(top, known);
}

/// A path is taken from its file's folder; from the working folder for a flag or a named suite.
std::string path_beside(const Position& at, const std::string& path) {
  return at.line == 0 || is_named_suite(*at.file) ? path : path_from(folder_of(*at.file), path);
}

OutputSettings read_output(const Layers& layers, const Position& suite) {
  const Reader& reader = layers.reader();
  const Layers keys = layers.within("output", {"formats", "save", "dir"});
  OutputSettings output;
  output.formats = reader.scalars(keys.find("formats"));
  for (LocatedText& format : output.formats) {
    const size_t path = format.text.find(':') + 1;
    if (path == 0 || path == format.text.size() || format.text.ends_with(":-")) continue;
    format.text = format.text.substr(0, path) + path_beside(format.at, format.text.substr(path));
  }
  keys.read("save", parse_flag, output.save);
  const LocatedText folder =
      reader.scalar(keys.find("dir")).value_or(LocatedText{output.folder, suite});
  output.folder = path_beside(folder.at, folder.text);
  return output;
}

}  // namespace

Suite read_suite(const Node& top, const Node& overrides, Diagnostics& diagnostics) {
  const Reader reader(diagnostics);
  check_top_keys(reader, top, overrides);

  const NodePtr nothing = share({});
  const NodePtr own_preset = reader.value(top.find("preset"), preset_named).value_or(nothing);
  const NodePtr flag_preset =
      reader.value(overrides.find("preset"), preset_named).value_or(nothing);
  const Node* beneath = (flag_preset == nothing ? own_preset : nothing).get();
  const auto layers_around = [&](const Node& entry) {
    return Layers(reader, {beneath, &top, &entry, flag_preset.get(), &overrides});
  };

  Suite suite;
  suite.folder = top.at.folder();
  const Layers layers = layers_around(*nothing);
  const auto as_written = [](std::string_view text) { return std::string(text); };
  layers.read("name", as_written, suite.name);
  layers.read("description", as_written, suite.description);
  layers.read("ceilings", parse_flag, suite.measure_ceilings);
  layers.read("sensors", parse_flag, suite.read_sensors);
  suite.output = read_output(layers, top.at);
  suite.requirements = read_requirements(reader, layers.find("require"));
  suite.metadata = as_text_tree(reader.map(top.find("metadata"))).otherwise(suite.metadata);
  for (const auto& [key, value] : reader.map(overrides.find("metadata")).members) {
    suite.metadata.set(key.text, as_text_tree(*value));
  }

  for (const Node::Member& item : reader.items(top.find("workloads"))) {
    const Node& keys = reader.map(&item);
    if (keys.find("name") == nullptr) reader.refuse(item, "each workload needs a \"name\"");
    suite.workloads.push_back(read_own_part(reader, keys, {}));
  }

  suite.totals = read_totals(reader, top);
  const Node::Member* entries = top.find("benchmarks");
  if (entries == nullptr)
    diagnostics.error(top.at, "the suite has no \"benchmarks\"; add a list of them");
  uint64_t min_cases = 0;
  const Words entry_keys = with_settings(benchmark_keys());
  for (const Node::Member& item : reader.items(entries)) {
    const Node& entry = reader.map(&item, entry_keys);
    if (entry.find("workload") == nullptr) reader.refuse(item, "each entry needs a \"workload\"");
    Benchmark benchmark = read_benchmark(reader, entry, min_cases);
    benchmark.part_of = read_part_of(reader, entry, benchmark, suite.totals);
    benchmark.settings = read_settings(layers_around(entry));
    benchmark.settings.soak = reader.value(entry.find("soak"), parse_time_limit);
    if (benchmark.settings.soak) benchmark.settings.rounds = 1;
    if (benchmark.workload.at.file) suite.benchmarks.push_back(std::move(benchmark));
  }
  check_totals_have_parts(suite, top, diagnostics);
  return suite;
}

Suite join_suites(std::vector<Suite> suites) {
  Suite joined = std::move(suites.front());
  for (size_t index = 1; index < suites.size(); ++index) {
    Suite& next = suites[index];
    joined.name += "+" + next.name;
    joined.description.clear();
    for (const auto& [key, value] : next.metadata.map()) {
      if (!joined.metadata.has(key)) joined.metadata.set(key, value);
    }
    joined.requirements.insert(joined.requirements.end(), next.requirements.begin(),
                               next.requirements.end());
    joined.workloads.insert(joined.workloads.end(), next.workloads.begin(), next.workloads.end());
    rename_totals_apart(next, joined.totals);
    joined.totals.insert(joined.totals.end(), next.totals.begin(), next.totals.end());
    std::move(next.benchmarks.begin(), next.benchmarks.end(),
              std::back_inserter(joined.benchmarks));
  }
  return joined;
}

Value suite_to_value(const Suite& suite) {
  Value::List entries;
  for (const Benchmark& benchmark : suite.benchmarks)
    entries.push_back(benchmark_to_value(benchmark));
  Value written = Value::Map{{"name", suite.name},
                             {"description", suite.description},
                             {"metadata", suite.metadata},
                             {"ceilings", suite.measure_ceilings},
                             {"sensors", suite.read_sensors}};
  if (!suite.requirements.empty())
    written.set("require", requirements_to_value(suite.requirements));
  Value::List workloads;
  for (const OwnPart& workload : suite.workloads) workloads.push_back(own_part_to_value(workload));
  if (!workloads.empty()) written.set("workloads", workloads);
  if (Value totals = totals_to_value(suite); !totals.list().empty())
    written.set("totals", std::move(totals));
  written.set("benchmarks", std::move(entries));
  return written;
}

std::vector<OwnPart*> own_parts_of(Suite& suite) {
  std::vector<OwnPart*> parts;
  parts.reserve(suite.workloads.size());
  for (OwnPart& workload : suite.workloads) parts.push_back(&workload);
  for (Benchmark& benchmark : suite.benchmarks) {
    for (SolutionChoice& choice : benchmark.solutions) {
      if (choice.own) parts.push_back(&*choice.own);
    }
  }
  return parts;
}

}  // namespace assay::host
