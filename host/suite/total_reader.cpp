#include "host/suite/total_reader.hpp"

#include <algorithm>

#include "host/suite/expression.hpp"

namespace assay::host {
namespace {

Words total_names(const std::vector<WrittenTotal>& totals) {
  Words names;
  for (const WrittenTotal& total : totals) names.push_back(total.name.text);
  return names;
}

bool has_parts(const WrittenTotal& total, const Suite& suite) {
  return std::ranges::any_of(suite.benchmarks,
                             [&](const Benchmark& each) { return each.is_part_of(total); });
}

uint64_t parse_times(std::string_view text) {
  if (!is_expression(text)) return CountParser{.least = 1}(text);
  const Value times = evaluate(text, names_in(Value()));
  if (!times.is_integer() || times.integer() < 1) throw Invalid("it must be a count of 1 or more");
  return times.count();
}

}  // namespace

std::vector<WrittenTotal> read_totals(const Reader& reader, const Node& top) {
  std::vector<WrittenTotal> totals;
  for (const Node::Member& item : reader.items(top.find("totals"))) {
    const Node& keys = reader.map(&item, {"name", "unit", "items"});
    if (keys.find("name") == nullptr) reader.refuse(item, "each total needs a \"name\"");
    const auto name = reader.scalar(keys.find("name"));
    if (!name) continue;
    if (contains(total_names(totals), name->text))
      reader.refuse(*keys.find("name"), "two totals are called " + in_quotes(name->text));
    totals.push_back({*name,
                      reader.scalar(keys.find("unit")).value_or(LocatedText{"items", {}}).text,
                      reader.scalar(keys.find("items")).value_or(LocatedText{"1", name->at})});
  }
  return totals;
}

std::optional<PartOf> read_part_of(const Reader& reader, const Node& entry,
                                   const Benchmark& benchmark,
                                   const std::vector<WrittenTotal>& totals) {
  const Node::Member* member = entry.find("part_of");
  if (member == nullptr) return std::nullopt;
  const bool is_map = member->value->is(Node::Kind::map);
  const Node& keys = reader.map(is_map ? member : nullptr, {"total", "name", "times"});
  PartOf part{.name = reader.scalar(keys.find("name")).value_or(benchmark.workload).text,
              .times = reader.value(keys.find("times"), parse_times).value_or(1)};
  const Node::Member* named = is_map ? keys.find("total") : member;
  if (named == nullptr) reader.refuse(*member, "name the \"total\" that this entry is a part of");
  for (const LocatedText& name : reader.scalars(named)) {
    if (totals.empty()) {
      reader.refuse(*member, "the suite has no \"totals\"; add one called " + in_quotes(name.text));
    } else if (!contains(total_names(totals), name.text)) {
      reader.diagnostics().error(name.at, unknown_name("total", name.text, total_names(totals)));
    }
    add_once(part.totals, name.text);
  }
  const auto has_several = [](const Axis& axis) { return axis.values.size() > 1; };
  if (benchmark.params.size() > 1 || std::ranges::any_of(benchmark.params.front(), has_several)) {
    reader.refuse(
        *member, "a part is one problem, and this entry's params make several; give each an entry");
  }
  return part;
}

void check_totals_have_parts(const Suite& suite, const Node& top, Diagnostics& diagnostics) {
  for (const WrittenTotal& total : suite.totals) {
    if (has_parts(total, suite) || total.name.at.file != top.at.file) continue;
    diagnostics.warning(total.name.at, "the total " + in_quotes(total.name.text) +
                                           " has no parts; give entries a \"part_of\"");
  }
}

void rename_totals_apart(Suite& suite, const std::vector<WrittenTotal>& others) {
  for (WrittenTotal& total : suite.totals) {
    const std::string old = total.name.text;
    while (contains(total_names(others), total.name.text))
      total.name.text.insert(0, suite.name + " ");
    for (Benchmark& benchmark : suite.benchmarks) {
      if (benchmark.part_of) std::ranges::replace(benchmark.part_of->totals, old, total.name.text);
    }
  }
}

void drop_totals(Suite& suite) {
  suite.totals.clear();
  for (Benchmark& benchmark : suite.benchmarks) benchmark.part_of.reset();
}

Value totals_to_value(const Suite& suite) {
  Value::List totals;
  for (const WrittenTotal& total : suite.totals) {
    if (!has_parts(total, suite)) continue;
    totals.emplace_back(
        Value::Map{{"name", total.name.text}, {"unit", total.unit}, {"items", total.items.text}});
  }
  return totals;
}

Value part_of_to_value(const PartOf& part) {
  return Value::Map{{"total", to_value(part.totals)}, {"name", part.name}, {"times", part.times}};
}

}  // namespace assay::host
