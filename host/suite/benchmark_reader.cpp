#include "host/suite/benchmark_reader.hpp"

#include <algorithm>
#include <utility>

#include "common/files.hpp"
#include "host/suite/settings.hpp"
#include "host/suite/total_reader.hpp"

namespace assay::host {
namespace {

using Member = Node::Member;

/// {from: 256, to: 4Ki, times: 4}, or with `step` to add. Both ends may be among its values.
std::vector<LocatedText> read_range(const Reader& reader, const Member& member) {
  const Node& range = reader.map(&member, {"from", "to", "times", "step"});
  const bool multiplies = range.find("times") != nullptr;
  if (range.find("from") == nullptr || range.find("to") == nullptr ||
      multiplies == (range.find("step") != nullptr)) {
    reader.refuse(member, "a range needs from, to, and either times or step");
    return {};
  }
  std::string unit;  // Passed on, as only the parameter knows whether it counts bytes.
  const auto end = [&](std::string_view text) {
    if (text.ends_with('B')) unit = "B";
    return parse_integer(text, Counting::bytes);
  };
  const auto from = reader.value(range.find("from"), end);
  const auto to = reader.value(range.find("to"), end);
  const auto by =
      reader.value(range.find(multiplies ? "times" : "step"), [&](std::string_view text) {
        const int64_t least = multiplies ? 2 : 1;
        if (end(text) < least) throw Invalid("it must be at least " + std::to_string(least));
        return end(text);
      });
  if (!from || !to || !by) return {};
  if (*from > *to || (multiplies && *from < 1)) {
    reader.refuse(member, "a range needs from <= to, and with times it starts at 1 or more");
    return {};
  }
  const uint64_t width = static_cast<uint64_t>(*to) - static_cast<uint64_t>(*from);
  if (!multiplies && width / static_cast<uint64_t>(*by) >= max_cases) {
    throw InputError(range.at, member.key.text + ": the range makes more than 1,000,000 cases");
  }

  std::vector<LocatedText> values;
  for (int64_t value = *from; value <= *to;) {
    values.push_back({std::to_string(value) + unit, range.at});
    if (multiplies ? __builtin_mul_overflow(value, *by, &value)
                   : __builtin_add_overflow(value, *by, &value)) {
      break;
    }
  }
  return values;
}

/// {files: matrices/*.npy} gives what the * stands for in each path that matches.
std::vector<LocatedText> read_file_names(const Reader& reader, const Member& member) {
  const Member& files = *reader.map(&member, {"files"}).find("files");
  const std::string pattern = reader.text(&files);
  if (std::ranges::count(pattern, '*') != 1) {
    reader.refuse(files, "expected a path with one *, such as matrices/*.npy");
    return {};
  }
  const size_t star = pattern.find('*');
  const size_t name_start = pattern.rfind('/', star) + 1;
  const std::string prefix = pattern.substr(name_start, star - name_start);
  const std::string suffix = pattern.substr(star + 1);
  const size_t suffix_in_name = std::min(suffix.find('/'), suffix.size());
  const std::string folder =
      path_from(files.value->at.folder(), pattern.substr(0, name_start) + ".");

  std::vector<LocatedText> values;
  for (const std::string& path : files_in(folder, suffix.substr(0, suffix_in_name))) {
    const std::string name = name_in(path);
    if (!name.starts_with(prefix) || name.size() <= prefix.size() + suffix_in_name ||
        (name.starts_with('.') && prefix.empty()) ||
        !exists(path + suffix.substr(suffix_in_name))) {
      continue;
    }
    values.push_back({name.substr(prefix.size(), name.size() - prefix.size() - suffix_in_name),
                      files.value->at});
  }
  if (values.empty())
    reader.refuse(files, "no path matches " + pattern + "; paths start at the suite's folder");
  return values;
}

std::vector<LocatedText> read_values(const Reader& reader, const Member& item) {
  if (!item.value->is(Node::Kind::map)) return reader.scalars(&item);
  return item.value->find("files") != nullptr ? read_file_names(reader, item)
                                              : read_range(reader, item);
}

std::optional<double> read_rms_tolerance(const Reader& reader, const Member* member) {
  const Member* rms = reader.map(member, {"rms"}).find("rms");
  if (member != nullptr && rms == nullptr)
    reader.refuse(*member, "a solution's tolerance is written as in {rms: 1%}");
  return reader.value(rms, [](std::string_view text) {
    const double share = text.ends_with('%') ? parse_fraction(text) : parse_real(text);
    if (share <= 0 || share >= 1)
      throw Invalid(
          "it must be above 0 and below 100%, or an output of zeros would pass (0.01 is 1%)");
    return share;
  });
}

Grid read_grid(const Reader& reader, const Member* member, uint64_t& min_cases) {
  Grid grid;
  for (const Member& axis : reader.map(member).members) {
    std::vector<LocatedText>& values = grid.emplace_back(Axis{axis.key, {}}).values;
    for (const Member& item : reader.items(&axis)) {
      const auto more = read_values(reader, item);
      values.insert(values.end(), more.begin(), more.end());
      min_cases += more.empty() ? 0 : more.size() - 1;
      if (min_cases > max_cases) {
        throw InputError(axis.key.at,
                         "with " + axis.key.text + " the suite has more than 1,000,000 cases");
      }
    }
  }
  return grid;
}

void read_solution(const Reader& reader, const Member& item, std::vector<SolutionChoice>& to,
                   uint64_t& min_cases) {
  if (!item.value->is(Node::Kind::map)) {
    if (const auto name = reader.scalar(&item)) to.push_back({*name});
    return;
  }
  const Node& keys = *item.value;
  if (keys.find("name") == nullptr) reader.refuse(item, "this solution needs a name");
  const auto name = reader.scalar(keys.find("name"));
  if (!name) return;
  SolutionChoice choice{*name, read_grid(reader, keys.find("knobs"), min_cases),
                        reader.scalars(keys.find("constraints")),
                        read_rms_tolerance(reader, keys.find("tolerance"))};
  OwnPart part = read_own_part(reader, keys, {"knobs", "constraints", "tolerance"});
  if (!part.keys->members.empty()) choice.own = std::move(part);
  to.push_back(std::move(choice));
}

bool has_a_unit(const std::string& metric) {
  static const Words units = split("gflops gbps bytes ns c w j mhz rpm per", ' ');
  return std::ranges::any_of(split(metric, '_'),
                             [](const std::string& part) { return contains(units, part); });
}

WrittenExpectation read_expectation(const Reader& reader, const Member& member,
                                    const std::string& metric) {
  const auto parse = [&](std::string_view text) {
    // A name that ends with its unit takes a bare number too.
    const bool has_unit = !text.empty() && text.back() > '9';
    if (metric == "time" || (metric.ends_with("_ns") && has_unit)) return to_ns(parse_time(text));
    if (text.ends_with('%') && metric.ends_with("_percent"))
      return parse_real(text.substr(0, text.size() - 1));
    if (text.ends_with('%') && has_a_unit(metric))
      throw Invalid(metric +
                    " is not a percentage; give a number, or set a limit on efficiency or speedup");
    if (text.ends_with('%')) return parse_fraction(text);
    return parse_real(text, metric.ends_with("_bytes") ? Counting::bytes : Counting::things);
  };
  const Node& limits = reader.map(&member, {"min", "max"});
  const Expectation expectation{metric, reader.value(limits.find("min"), parse),
                                reader.value(limits.find("max"), parse)};
  if (limits.members.empty() && !member.value->is(Node::Kind::scalar)) {
    reader.refuse(member, "give a min, a max, or both");
  }
  if (expectation.min && expectation.max && *expectation.min > *expectation.max) {
    reader.refuse(member, "its min is above its max, so nothing could meet it");
  }
  return {expectation, member.key.at};
}

/// {min: 1}, or a map of such by the device's model.
void read_expectations(const Reader& reader, const Member& member,
                       std::vector<WrittenExpectation>& to) {
  const auto& models = member.value->members;
  const bool is_by_model = std::ranges::any_of(models, [](const Member& each) {
    return each.value->is(Node::Kind::map) && each.key.text != "min" && each.key.text != "max";
  });
  if (!is_by_model) return to.push_back(read_expectation(reader, member, member.key.text));
  for (const Member& model : models) {
    to.push_back(read_expectation(reader, model, member.key.text));
    to.back().model = model.key.text;
    to.back().at = member.key.at;
  }
}

Value grid_to_value(const Grid& grid) {
  Value axes = Value::Map{};
  for (const Axis& axis : grid) {
    const Words values = texts_of(axis.values);
    axes.set(axis.name.text, values.size() == 1 ? Value(values.front()) : to_value(values));
  }
  return axes;
}

Value solution_to_value(const SolutionChoice& choice) {
  Value keys = choice.own ? own_part_to_value(*choice.own) : Value::Map{{"name", choice.name.text}};
  keys.set("knobs", grid_to_value(choice.knobs));
  if (!choice.constraints.empty()) keys.set("constraints", to_value(texts_of(choice.constraints)));
  if (choice.rms_tolerance) keys.set("tolerance", Value::Map{{"rms", *choice.rms_tolerance}});
  return keys;
}

Value limits_to_value(const Expectation& expectation) {
  Value limits;
  for (const auto& [key, limit] : {std::pair{"min", expectation.min}, {"max", expectation.max}}) {
    if (!limit) continue;
    limits.set(key,
               expectation.metric == "time" ? Value(exact_time_text(from_ns(*limit))) : *limit);
  }
  return limits;
}

}  // namespace

const Words& benchmark_keys() {
  static const Words keys{"workload", "params", "solutions", "baseline",
                          "expect",   "soak",   "part_of"};
  return keys;
}

Benchmark read_benchmark(const Reader& reader, const Node& entry, uint64_t& min_cases) {
  Benchmark benchmark;
  benchmark.workload = reader.scalar(entry.find("workload")).value_or(LocatedText{});
  for (const Member& item : reader.items(entry.find("params"))) {
    if (item.value->is(Node::Kind::empty) && item.value != entry.find("params")->value)
      reader.refuse(item, "this item is empty; remove it, or write {} for the defaults");
    benchmark.params.push_back(read_grid(reader, &item, min_cases));
  }
  if (benchmark.params.empty()) benchmark.params.emplace_back();
  for (const Member& item : reader.items(entry.find("solutions"))) {
    read_solution(reader, item, benchmark.solutions, min_cases);
  }
  benchmark.baseline = reader.scalar(entry.find("baseline"));
  for (const Member& member : reader.map(entry.find("expect")).members) {
    read_expectations(reader, member, benchmark.expect);
  }
  return benchmark;
}

Grid read_params(const Reader& reader, const Node::Member& member) {
  uint64_t min_cases = 0;
  return read_grid(reader, &member, min_cases);
}

Value benchmark_to_value(const Benchmark& benchmark) {
  Value entry = Value::Map{{"workload", benchmark.workload.text}};
  Value::List params;
  for (const Grid& grid : benchmark.params) params.push_back(grid_to_value(grid));
  entry.set("params", params);

  Value::List solutions;
  for (const SolutionChoice& choice : benchmark.solutions)
    solutions.push_back(solution_to_value(choice));
  if (!solutions.empty()) entry.set("solutions", solutions);
  if (benchmark.baseline) entry.set("baseline", benchmark.baseline->text);

  Value expect;
  for (const auto& [expectation, at, model] : benchmark.expect) {
    const std::string& metric = expectation.metric;
    Value limits = limits_to_value(expectation);
    if (model) {
      Value models = std::as_const(expect)[metric];
      models.set(*model, limits);
      limits = models;
    }
    expect.set(metric, limits);
  }
  if (!expect.is_null()) entry.set("expect", expect);

  if (benchmark.part_of) entry.set("part_of", part_of_to_value(*benchmark.part_of));
  if (benchmark.settings.soak) entry.set("soak", exact_time_text(*benchmark.settings.soak));

  const Value settings = settings_to_value(benchmark.settings);
  for (const auto& [key, value] : settings.map()) entry.set(key, value);
  return entry;
}

}  // namespace assay::host
