#include "engines.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace assay::cudnn {
namespace {

/// Whether an engine with this note computes the problem's own sums in the problem's own type.
bool keeps_precision(cudnnBackendNumericalNote_t note, assay_dtype dtype) {
  switch (note) {
    case CUDNN_NUMERICAL_NOTE_TENSOR_CORE: return dtype != ASSAY_F32;  // That would be TF32.
    case CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS:
    case CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION:
    case CUDNN_NUMERICAL_NOTE_FFT:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13: return false;
    default: return true;
  }
}

constexpr int64_t most_knobs = CUDNN_KNOB_TYPE_COUNTS;
using Ranges = std::map<int64_t, std::vector<int64_t>>;

/// cuDNN refuses an engine or its values as unsupported, as bad, or as made for another card.
template <class Step>
void unless_refused(const Step& step) {
  try {
    step();
  } catch (const Error&) {
    return;
  }
}

int64_t type_at(const Descriptor& knob, Descriptor::Name name) {
  return knob.read<cudnnBackendKnobType_t>(name, 1).at(0);
}

Descriptor configured(const Descriptor& engine, const Choice& choice) {
  std::vector<Descriptor> knobs;
  for (const auto& [type, value] : choice.knobs) {
    knobs.emplace_back(CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR)
        .set(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, static_cast<cudnnBackendKnobType_t>(type))
        .set(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, value)
        .finish();
  }
  Descriptor configuration(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  configuration.set(CUDNN_ATTR_ENGINECFG_ENGINE, engine);
  if (!knobs.empty()) configuration.set(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, knobs);
  return configuration.finish();
}

/// A knob that starts at 1 is a count, of parts or of blocks, and is tried at powers of two. Any
/// other picks one of several kinds.
struct Knobs {
  Ranges counts;
  Ranges kinds;
};

Knobs knobs_of(const Descriptor& engine) {
  Knobs knobs;
  for (const Descriptor& knob :
       engine.parts(CUDNN_ATTR_ENGINE_KNOB_INFO, CUDNN_BACKEND_KNOB_INFO_DESCRIPTOR, most_knobs)) {
    const int64_t least = knob.number(CUDNN_ATTR_KNOB_INFO_MINIMUM_VALUE);
    const int64_t most = knob.number(CUDNN_ATTR_KNOB_INFO_MAXIMUM_VALUE);
    const int64_t stride = std::max<int64_t>(knob.number(CUDNN_ATTR_KNOB_INFO_STRIDE), 1);
    const int64_t type = type_at(knob, CUDNN_ATTR_KNOB_INFO_TYPE);
    for (int64_t value = least; value <= most; value += least == 1 ? value : stride) {
      (least == 1 ? knobs.counts : knobs.kinds)[type].push_back(value);
    }
  }
  return knobs;
}

/// Each only once.
void keep_accepted(const Descriptor& engine, std::vector<Choice>& choices) {
  std::set<std::string> seen;
  std::erase_if(choices, [&](const Choice& choice) {
    bool accepted = false;
    if (seen.insert(choice.name()).second)
      unless_refused([&] { configured(engine, choice), accepted = true; });
    return !accepted;
  });
}

std::vector<Choice> varied(const std::vector<Choice>& choices, int64_t type,
                           const std::vector<int64_t>& values) {
  std::vector<Choice> all;
  for (const Choice& choice : choices) {
    for (const int64_t value : values) all.emplace_back(choice).knobs[type] = value;
  }
  return all;
}

}  // namespace

Engines::Engines(const Graph& problem, assay_dtype dtype, cudnnHandle_t handle,
                 std::optional<Descriptor> device)
    : channels_last_(problem.channels_last), dtype_(dtype), device_(std::move(device)) {
  graph_.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, problem.operations);
  if (handle != nullptr) graph_.set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, handle);
  graph_.finish();
}

bool Engines::transposes(const Choice& choice) const {
  if (!channels_last_) return false;
  constexpr int64_t tensors = 3;
  const auto layouts =
      engine_at(choice.engine)
          .parts(CUDNN_ATTR_ENGINE_LAYOUT_INFO, CUDNN_BACKEND_LAYOUT_INFO_DESCRIPTOR, tensors);
  return std::ranges::any_of(layouts, [](const Descriptor& layout) {
    const auto types = layout.read<cudnnBackendLayoutType_t>(CUDNN_ATTR_LAYOUT_INFO_TYPES,
                                                             CUDNN_LAYOUT_TYPE_COUNT);
    return std::ranges::count(types, CUDNN_LAYOUT_TYPE_PREFERRED_NCHW) > 0;
  });
}

std::vector<Choice> Engines::suggested_without_copies_first(cudnnBackendHeurMode_t mode) const {
  std::vector<Choice> choices = suggested(mode);
  std::stable_partition(choices.begin(), choices.end(),
                        [&](const Choice& each) { return !transposes(each); });
  return choices;
}

std::vector<Choice> Engines::suggested(cudnnBackendHeurMode_t mode) const {
  constexpr int64_t most = 256;  // For f32, dozens that use TF32 may come before any other.
  Descriptor heuristic(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph_)
      .set(CUDNN_ATTR_ENGINEHEUR_MODE, mode);
#if CUDNN_VERSION >= 90800
  if (device_) heuristic.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, *device_);
#endif
  std::vector<Choice> choices;
  for (const Descriptor& configuration : heuristic.finish().parts(
           CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, most)) {
    const Descriptor engine =
        configuration.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
    if (!is_exact(engine)) continue;
    Choice choice{engine.number(CUDNN_ATTR_ENGINE_GLOBAL_INDEX), {}};
    for (const Descriptor& knob : configuration.parts(
             CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR, most_knobs)) {
      choice.knobs[type_at(knob, CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE)] =
          knob.number(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE);
    }
    choices.push_back(std::move(choice));
  }
  return choices;
}

Descriptor Engines::configure(const Choice& choice) const {
  return configured(engine_at(choice.engine), choice);
}

Words Engines::all_names() const {
  Words names;
  std::set<std::string> seen;
  std::multimap<int64_t, Choice> starts;
  for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_B, CUDNN_HEUR_MODE_FALLBACK}) {
    unless_refused([&] {
      for (const Choice& each : suggested(mode)) {
        if (!seen.insert(each.name()).second) continue;
        names.push_back(each.name());
        starts.emplace(each.engine, each);
      }
    });
  }
  const int64_t engines = graph_.number(CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT);
  for (int64_t index = 0; index < engines; ++index) {
    unless_refused([&] {
      for (const Choice& choice : choices_of(index, starts)) {
        if (seen.insert(choice.name()).second) names.push_back(choice.name());
      }
    });
  }
  return names;
}

bool Engines::is_exact(const Descriptor& engine) const {
  const auto notes = engine.read<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                                              CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  return std::ranges::all_of(notes, [&](auto note) { return keeps_precision(note, dtype_); });
}

Descriptor Engines::engine_at(int64_t index) const {
  Descriptor engine(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  engine.set(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph_).set(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, index);
#if CUDNN_VERSION >= 90800
  if (device_) engine.set(CUDNN_ATTR_ENGINE_DEVICEPROP, *device_);
#endif
  if (is_exact(engine.finish())) return engine;
  throw Unsupported(fmt::format("cuDNN's engine {} loses precision", index));
}

/// Those that cuDNN accepts. Checking one may take 10 ms, so counts are varied only for the kinds
/// that pass. Where even the kinds are too many, each is varied by itself, from each of the
/// suggested `starts`.
std::vector<Choice> Engines::choices_of(int64_t index,
                                        const std::multimap<int64_t, Choice>& starts) const {
  constexpr double most_combinations = 5000;
  const Descriptor engine = engine_at(index);
  const Knobs knobs = knobs_of(engine);
  Choice lowest{index, {}};
  double combinations = 1;
  for (const auto& [type, values] : knobs.counts) lowest.knobs[type] = values.front();
  for (const auto& [type, values] : knobs.kinds) {
    lowest.knobs[type] = values.front();
    combinations *= static_cast<double>(values.size());
  }
  std::vector<Choice> from;
  for (auto [start, end] = starts.equal_range(index); start != end; ++start)
    from.push_back(start->second);
  from.push_back(lowest);

  std::vector<Choice> choices{from.front()};
  for (const auto& [type, values] : knobs.kinds) {
    if (combinations <= most_combinations) {
      choices = varied(choices, type, values);
    } else {
      std::ranges::move(varied(from, type, values), std::back_inserter(choices));
    }
  }
  keep_accepted(engine, choices);
  for (const auto& [type, values] : knobs.counts) {
    choices = varied(choices, type, values);
    keep_accepted(engine, choices);
  }
  return choices;
}

}  // namespace assay::cudnn
