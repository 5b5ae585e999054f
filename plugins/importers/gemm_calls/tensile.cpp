// The problem sizes of a Tensile or TensileLite config.
#include <utility>

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "gemm_list.hpp"

namespace assay::gemm_calls {
namespace {

using Sizes = std::vector<uint64_t>;

constexpr size_t most_sizes = 100'000;  // Of one range.

std::string setting_of(const YAML::Node& map, const char* key, const std::string& fallback) {
  return map && map.IsMap() && map[key] ? lower(map[key].as<std::string>()) : fallback;
}

bool is_on(const YAML::Node& map, const char* key, const char* fallback = "false") {
  return !contains({"false", "0", "", "no", "none"}, setting_of(map, key, fallback));
}

std::string tensile_type(const std::string& letter) {
  static const std::map<std::string, std::string> names{
      {"h", "f16"},          {"b", "bf16"},        {"s", "f32"},      {"d", "f64"},
      {"half", "f16"},       {"bfloat16", "bf16"}, {"single", "f32"}, {"double", "f64"},
      {"i8", "i8"},          {"i", "i32"},         {"f8", "f8e4m3"},  {"b8", "f8e5m2"},
      {"f8n", "f8e4m3fnuz"}, {"b8n", "f8e5m2fnuz"}};
  const auto found = names.find(letter);
  return found != names.end() ? found->second : letter;
}

/// All but the sizes, with Tensile's defaults.
GemmCall read_problem_type(const YAML::Node& type, const YAML::Node& globals) {
  const std::string operation = setting_of(type, "OperationType", "gemm");
  if (operation != "gemm") throw Unsupported("its OperationType is " + in_quotes(operation));
  for (const char* key : {"Sparse", "GroupedGemm", "Gradient", "UseE", "OutputAmaxD"}) {
    if (is_on(type, key)) throw Unsupported(std::string("gemm has nothing like ") + key);
  }
  const std::string in = setting_of(type, "DataType", "s");
  const std::string out = setting_of(type, "DestDataType", in);
  const std::string wide = in == "i8" ? "i" : "s";
  const std::string sums = is_on(type, "HighPrecisionAccumulate") ? wide : out;
  // Such as F8B8, which names A's type and then B's.
  const bool is_pair = contains({"f8b8", "b8f8", "f8b8n", "b8f8n"}, in);
  const std::string in_a = is_pair ? in.substr(0, 2) + in.substr(4) : in;
  const std::string in_b = is_pair ? in.substr(2) : in;
  GemmCall call{
      .a = {tensile_type(setting_of(type, "DataTypeA", in_a)), is_on(type, "TransposeA")},
      .b = {tensile_type(setting_of(type, "DataTypeB", in_b)), is_on(type, "TransposeB", "true")},
      .c = {tensile_type(out)},
      .d = {tensile_type(out)},
      .compute_type = tensile_type(setting_of(type, "ComputeDataType", sums))};
  if (setting_of(type, "F32XdlMathOp", "") == "x") call.compute_type = "tf32";
  if (is_on(type, "UseBeta", "true") && is_on(globals, "DataInitTypeBeta", "2")) call.beta = 1;
  if (is_on(type, "UseBias")) call.bias_type = call.d.type;
  call.scales_rows = is_on(type, "UseScaleAlphaVec");
  for (const std::string key : {"UseBias", "UseScaleAlphaVec"}) {
    const std::string mode = setting_of(type, key.c_str(), "0");
    if (mode == "2" || mode == "3") call.changes.push_back(key + " is taken as 1");
  }
  if (is_on(type, "UseScaleAB"))
    call.a.scale = call.b.scale = setting_of(type, "UseScaleAB", "") == "vector" ? "row" : "tensor";
  if (is_on(type, "UseScaleCD")) call.changes.emplace_back("UseScaleCD is not applied");
  if (!is_on(type, "StridedBatched", "true"))
    call.changes.emplace_back("its arrays of pointers become packed batches");
  return call;
}

/// [size], [first, last] in steps of the first, [first, step, last], or [first, step, growth,
/// last].
Sizes sizes_along(const YAML::Node& range) {
  const auto given = range.as<Sizes>();
  if (given.empty() || given.size() > 4) throw Unsupported("a range has 1 to 4 numbers");
  uint64_t step = given[given.size() > 2 ? 1 : 0];
  Sizes sizes;
  for (uint64_t size = given.front(); size <= given.back() && sizes.size() <= most_sizes;) {
    sizes.push_back(size);
    if (step == 0) break;
    size += std::exchange(step, step + (given.size() == 4 ? given[2] : 0));
  }
  return sizes;
}

/// A bare number stands for the size at that index.
std::vector<Sizes> expand_range(const YAML::Node& range) {
  std::vector<Sizes> all(1);
  for (const YAML::Node& dimension : range) {
    std::vector<Sizes> longer;
    for (const Sizes& start : all) {
      if (dimension.IsScalar() && dimension.as<size_t>() >= start.size())
        throw Unsupported("a range refers to a size that comes after it");
      for (const uint64_t size :
           dimension.IsScalar() ? Sizes{start[dimension.as<size_t>()]} : sizes_along(dimension))
        longer.emplace_back(start).push_back(size);
      if (longer.size() > most_sizes) throw Unsupported("its range has over 100,000 sizes");
    }
    all = std::move(longer);
  }
  if (all.empty()) throw Unsupported("its range is empty");
  return all;
}

/// m, n, the batch if there is one, and k; then perhaps ldd, ldc, lda and ldb.
GemmCall with_sizes(GemmCall call, Sizes sizes) {
  if (sizes.size() == 3 || sizes.size() == 7) sizes.insert(sizes.begin() + 2, 1);
  if (sizes.size() != 4 && sizes.size() != 8)
    throw Unsupported(fmt::format("it has {} sizes", sizes.size()));
  sizes.resize(8);
  call.m = sizes[0];
  call.n = sizes[1];
  call.batch = sizes[2];
  call.k = sizes[3];
  call.d.ld = sizes[4];
  call.c.ld = sizes[5];
  call.a.ld = sizes[6];
  call.b.ld = sizes[7];
  return call;
}

/// A call for each of the biases and activations that the parameters list.
std::vector<GemmCall> with_epilogues(GemmCall call, const YAML::Node& parameters) {
  Words biases;
  Words activations;
  for (const YAML::Node& parameter : parameters) {
    for (const YAML::Node& each : parameter["BiasTypeArgs"])
      biases.push_back(tensile_type(lower(each.as<std::string>())));
    for (const YAML::Node& each : parameter["ActivationArgs"])
      activations.push_back(setting_of(each.IsSequence() ? each[0] : each, "Enum", "none"));
  }
  if (biases.empty() || call.bias_type.empty()) biases = {call.bias_type};
  if (activations.empty()) activations = {"none"};
  std::vector<GemmCall> calls;
  for (const std::string& bias : biases) {
    for (const std::string& activation : activations) {
      call.bias_type = bias;
      call.activation = activation;
      calls.push_back(call);
    }
  }
  return calls;
}

std::vector<Sizes> sizes_of(const YAML::Node& entry) {
  if (entry["Range"]) return expand_range(entry["Range"]);
  const YAML::Node exact = entry["Exact"];
  if (!exact || !exact.IsSequence())
    throw Unsupported("it is neither a Range nor a list under Exact");
  return {exact.as<Sizes>()};
}

void add_group(GemmList& list, const YAML::Node& type, const YAML::Node& globals,
               const YAML::Node& parameters) {
  for (const YAML::Node& parameter : parameters) {
    for (const YAML::Node& entry : parameter["ProblemSizes"]) {
      const std::string place = fmt::format("line {}", entry.Mark().line + 1);
      try {
        for (const GemmCall& call : with_epilogues(read_problem_type(type, globals), parameters)) {
          for (const Sizes& sizes : sizes_of(entry))
            list.add(place, [&] { return with_sizes(call, sizes); });
        }
      } catch (const Unsupported& reason) {
        list.note(place, std::string("left out, as ") + reason.what());
      }
    }
  }
}

}  // namespace

Imported import_tensile(const std::string& path) {
  bool is_config = false;
  for_each_line(path, [&](const std::string& line, const std::string& /*place*/) {
    is_config = is_config || line.starts_with("BenchmarkProblems:");
  });
  if (!is_config) throw Unsupported("it has no BenchmarkProblems");
  try {
    GemmList list;
    const YAML::Node config = YAML::LoadFile(path);
    for (const YAML::Node& problem : config["BenchmarkProblems"]) {
      for (size_t group = 1; group < problem.size(); ++group) {
        add_group(list, problem[0], config["GlobalParameters"],
                  problem[group]["BenchmarkFinalParameters"]);
      }
    }
    return list.finish();
  } catch (const YAML::Exception& fault) {
    throw Invalid(fault.what());
  } catch (const Unsupported&) {
    throw Invalid("it has no ProblemSizes under BenchmarkFinalParameters");
  }
}

}  // namespace assay::gemm_calls
