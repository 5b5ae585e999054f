#include "host/suite/settings.hpp"

#include <algorithm>

#include "host/measure/rounds.hpp"
#include "host/suite/yaml.hpp"

namespace assay::host {
namespace {

using Choices = std::vector<std::optional<uint64_t>>;

constexpr std::string_view presets = R"(
standard:
  warmup: {iterations: 10, min_time: 100ms}
  measure: {strategy: fixed, iterations: 100, min_time: 1s, max_time: 60s}
quick:
  warmup: {iterations: 3, min_time: 10ms}
  measure: {strategy: fixed, iterations: 10, min_time: 100ms, max_time: 5s}
thorough:
  warmup: {iterations: 50, min_time: 500ms}
  measure: {strategy: fixed, iterations: 1000, min_time: 5s, max_time: 300s}
  track_memory: true
ci:
  warmup: {iterations: 10, min_time: 50ms}
  measure: {strategy: fixed, iterations: 50, min_time: 500ms, max_time: 30s, rounds: 5}
  output: {save: true, formats: [json]}
)";

/// The keys of `measure` that only one strategy reads.
constexpr std::array<std::pair<std::string_view, Strategy>, 5> strategy_keys{{
    {"iterations", Strategy::fixed},
    {"window", Strategy::stable},
    {"threshold", Strategy::stable},
    {"max_iterations", Strategy::stable},
    {"precision", Strategy::precise},
}};

const Node& all_presets() {
  Diagnostics none;
  static const NodePtr all = parse_yaml(presets, Position::of("presets"), none);
  return *all;
}

/// A parser that gives nothing for `word`.
template <class Parse>
auto or_auto(Parse parse, const char* word = "auto") {
  return [parse, word](std::string_view text) {
    return lower(text) == word ? std::nullopt : std::optional(parse(text));
  };
}

Warmup read_warmup(const Layers& layers) {
  const Reader& reader = layers.reader();
  Warmup warmup;
  for (const Node* layer : layers.maps()) {
    const Node::Member* member = layer->find("warmup");
    if (member == nullptr || member->value->is(Node::Kind::empty)) continue;
    if (member->value->is(Node::Kind::scalar)) {
      if (lower(member->value->text) != "auto") {
        reader.refuse(*member, "expected auto, or a map such as {iterations: 10, min_time: 100ms}");
      }
      warmup = {};
      continue;
    }
    const Layers keys(reader, {&reader.map(member, {"iterations", "min_time", "discard"})});
    warmup.automatic = false;
    keys.read("iterations", CountParser{0, most_samples}, warmup.iterations);
    keys.read("min_time", parse_time, warmup.min_time);
    keys.read("discard", parse_flag, warmup.discard);
  }
  return warmup;
}

Strategy choose_strategy(const Layers& measure) {
  Strategy strategy = Strategy::precise;
  int chosen_at = measure.level_of("strategy");
  if (chosen_at >= 0) {
    measure.read("strategy", parse_choice<Strategy>, strategy);
  } else {
    for (const auto& [key, reader] : strategy_keys) {
      if (key != "max_iterations" && measure.level_of(key) > chosen_at) {
        chosen_at = measure.level_of(key);
        strategy = reader;
      }
    }
  }
  // A key beneath the layer that chose the strategy was meant for another.
  for (const auto& [key, reader] : strategy_keys) {
    if (reader == strategy || measure.level_of(key) < std::max(chosen_at, 0)) continue;
    measure.reader().diagnostics().warning(
        measure.find(key)->key.at, "the strategy " + name_of(strategy) + " does not read " +
                                       in_quotes(key) + "; remove it, or use " + name_of(reader));
  }
  return strategy;
}

void read_stable_keys(const Layers& measure, StopRule& rule) {
  measure.read("window", CountParser{2, most_samples}, rule.window);
  measure.read("threshold", parse_share, rule.threshold);
  measure.read("max_iterations", CountParser{2, most_samples}, rule.max_iterations);
  if (rule.max_iterations >= rule.window) return;
  const Node::Member* cap = measure.find("max_iterations");
  measure.reader().diagnostics().error((cap != nullptr ? cap : measure.find("window"))->value->at,
                                       "max_iterations is " + std::to_string(rule.max_iterations) +
                                           ", and must be at least the window of " +
                                           std::to_string(rule.window));
}

StopRule read_stop_rule(const Layers& measure) {
  StopRule rule = StopRule::defaults(choose_strategy(measure));
  switch (rule.strategy) {
    case Strategy::fixed:
      measure.read("iterations", CountParser{1, most_samples}, rule.iterations);
      break;
    case Strategy::stable: read_stable_keys(measure, rule); break;
    case Strategy::precise: measure.read("precision", parse_share, rule.precision); break;
  }
  measure.read("min_time", parse_time, rule.min_time);
  measure.read("max_time", parse_time, rule.max_time);
  if (rule.min_time > rule.max_time && measure.find("min_time") != nullptr) {
    measure.reader().diagnostics().warning(measure.find("min_time")->key.at,
                                           "max_time (" + exact_time_text(rule.max_time) +
                                               ") ends the samples before min_time; raise it");
  }
  return rule;
}

void read_measure(const Layers& layers, Settings& settings) {
  const Layers measure = layers.within(
      "measure", split("strategy iterations window threshold max_iterations precision "
                       "min_time max_time rounds cache timer batch sync_after_op rank_by",
                       ' '));
  Method& method = settings.method;
  method.stop = read_stop_rule(measure);
  measure.read("cache", or_auto(parse_choice<Cache>), method.cache);
  measure.read("timer", or_auto(lower), method.timer);
  measure.read("batch", or_auto(CountParser{1, 100'000'000}), method.batch);
  measure.read("sync_after_op", parse_flag, method.sync_after_op);
  std::optional<uint64_t> rounds;
  measure.read("rounds", or_auto(CountParser{1, 10'000}), rounds);
  settings.shares_rule = !rounds;
  settings.rounds = rounds.value_or(rounds_for(method.stop));
  measure.read("rank_by", parse_choice<RankBy>, settings.rank_by);
  if (const Node::Member* timer = measure.find("timer")) settings.timer_at = timer->value->at;
}

/// A list of numbers without its repeats. `word` may stand among them, and gives nothing.
Choices read_choices(const Layers& layers, std::string_view key, const char* word,
                     CountParser parse) {
  Choices choices;
  for (const Node::Member& item : layers.reader().items(layers.find(key))) {
    const auto choice = layers.reader().value(&item, or_auto(parse, word));
    if (choice && std::find(choices.begin(), choices.end(), *choice) == choices.end())
      choices.push_back(*choice);
  }
  return choices.empty() ? Choices{std::nullopt} : choices;
}

/// True for the usual ones, or their names.
std::optional<Words> read_counters(const Layers& layers) {
  Words names;
  for (const std::string& name : layers.reader().texts(layers.find("counters")))
    add_once(names, name);
  if (names.size() != 1) return names.empty() ? std::nullopt : std::optional(names);
  try {
    return parse_flag(names.front()) ? std::optional(Words{}) : std::nullopt;
  } catch (const Invalid&) {
    return names;
  }
}

Value measure_to_value(const Settings& settings) {
  const Method& method = settings.method;
  const Value rule = to_value(method.stop);
  Value measure = Value::Map{{"strategy", rule["strategy"]}};
  for (const auto& [key, reader] : strategy_keys) {
    if (reader == method.stop.strategy) measure.set(key, rule[key]);
  }
  measure.set("min_time", exact_time_text(method.stop.min_time));
  measure.set("max_time", exact_time_text(method.stop.max_time));
  measure.set("rounds", settings.shares_rule ? "auto" : Value(settings.rounds));
  measure.set("cache", to_value(method.cache).otherwise("auto"));
  measure.set("timer", to_value(method.timer).otherwise("auto"));
  measure.set("batch", to_value(method.batch).otherwise("auto"));
  measure.set("sync_after_op", method.sync_after_op);
  measure.set("rank_by", name_of(settings.rank_by));
  return measure;
}

}  // namespace

const Words& settings_keys() {
  static const Words keys = split(
      "backends devices threads skip_unavailable seed check_seed timeout verify track_memory "
      "max_workspace counters warmup measure",
      ' ');
  return keys;
}

Settings read_settings(const Layers& layers) {
  Settings settings;
  settings.backends = layers.reader().scalars(layers.find("backends"));
  const Choices devices = read_choices(layers, "devices", "all", {0, UINT32_MAX});
  if (std::find(devices.begin(), devices.end(), std::nullopt) == devices.end()) {
    for (const auto& device : devices) settings.devices.push_back(device.value_or(0));
  }
  settings.threads = read_choices(layers, "threads", "auto", {1, 4096});
  layers.read("skip_unavailable", parse_flag, settings.skip_unavailable);
  layers.read("seed", CountParser{}, settings.seed);
  layers.read("check_seed", CountParser{}, settings.check_seed);
  settings.draws_check_seed = layers.find("seed") == nullptr && !settings.check_seed;
  layers.read("timeout", parse_time_limit, settings.timeout);
  layers.read("verify", parse_flag, settings.verify);
  layers.read("track_memory", parse_flag, settings.track_memory);
  layers.read("max_workspace", CountParser{.counting = Counting::bytes},
              settings.max_workspace_bytes);
  settings.counters = read_counters(layers);
  settings.method.warmup = read_warmup(layers);
  read_measure(layers, settings);
  return settings;
}

Words preset_names() {
  Words names;
  for (const Node::Member& preset : all_presets().members) names.push_back(preset.key.text);
  return names;
}

NodePtr preset_named(std::string_view name) {
  if (const Node::Member* preset = all_presets().find(lower(name))) return preset->value;
  throw Invalid(unknown_name("preset", name, preset_names()));
}

Value settings_to_value(const Settings& settings) {
  Value keys;
  if (!settings.backends.empty()) keys.set("backends", to_value(texts_of(settings.backends)));
  keys.set("devices", settings.devices.empty() ? "all" : to_value(settings.devices));
  Value::List threads;
  for (const auto& count : settings.threads) threads.push_back(to_value(count).otherwise("auto"));
  keys.set("threads", threads);
  keys.set("skip_unavailable", settings.skip_unavailable);
  keys.set("seed", settings.seed);
  if (settings.check_seed) keys.set("check_seed", *settings.check_seed);
  keys.set("timeout", exact_time_text(settings.timeout));
  keys.set("verify", settings.verify);
  keys.set("track_memory", settings.track_memory);
  if (settings.max_workspace_bytes) keys.set("max_workspace", *settings.max_workspace_bytes);
  if (settings.counters)
    keys.set("counters", settings.counters->empty() ? true : to_value(settings.counters));
  const Warmup& warmup = settings.method.warmup;
  const Value counted_warmup = Value::Map{{"iterations", warmup.iterations},
                                          {"min_time", exact_time_text(warmup.min_time)},
                                          {"discard", warmup.discard}};
  keys.set("warmup", warmup.automatic ? "auto" : counted_warmup);
  keys.set("measure", measure_to_value(settings));
  return keys;
}

}  // namespace assay::host
