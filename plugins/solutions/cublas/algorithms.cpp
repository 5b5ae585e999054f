#include "algorithms.hpp"

#include <numeric>
#include <set>
#include <span>

#include "common/text.hpp"

namespace assay::cublas {
namespace {

/// What the heuristic is offered, in turn. The first is what NVIDIA recommends for Hopper.
constexpr std::array<uint64_t, 4> usual_workspaces{32 << 20, 4 << 20, 1 << 20, 0};

/// Clusters of up to 8 blocks run on every card that has clusters.
constexpr std::array clusters{
    CUBLASLT_CLUSTER_SHAPE_AUTO,  CUBLASLT_CLUSTER_SHAPE_1x1x1, CUBLASLT_CLUSTER_SHAPE_2x1x1,
    CUBLASLT_CLUSTER_SHAPE_1x2x1, CUBLASLT_CLUSTER_SHAPE_2x2x1, CUBLASLT_CLUSTER_SHAPE_4x1x1,
    CUBLASLT_CLUSTER_SHAPE_1x4x1, CUBLASLT_CLUSTER_SHAPE_4x2x1, CUBLASLT_CLUSTER_SHAPE_2x4x1};

template <class Number = uint32_t>
Number capability(const cublasLtMatmulAlgo_t& algorithm, cublasLtMatmulAlgoCapAttributes_t which) {
  Number number = 0;
  size_t written = 0;
  check(lt().cublasLtMatmulAlgoCapGetAttribute(&algorithm, which, &number, sizeof number, &written),
        "asking what an algorithm can do");
  return number;
}

/// An algorithm that lists none takes 0, which stands for "undefined".
std::vector<uint32_t> listed_ids(const cublasLtMatmulAlgo_t& algorithm,
                                 cublasLtMatmulAlgoCapAttributes_t which) {
  const auto ask = lt().cublasLtMatmulAlgoCapGetAttribute;
  size_t bytes = 0;
  check(ask(&algorithm, which, nullptr, 0, &bytes), "counting an algorithm's variants");
  if (bytes == 0) return {0};
  std::vector<uint32_t> ids(bytes / sizeof(uint32_t));
  check(ask(&algorithm, which, ids.data(), bytes, &bytes), "listing an algorithm's variants");
  return ids;
}

bool avoids(uint64_t ways, const cublasLtMatmulAlgo_t& algorithm) {
  return (capability<uint64_t>(algorithm, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS) & ways) == 0;
}

}  // namespace

std::optional<TileSize> tile_size(uint32_t tile) {
  static constexpr std::pair<uint32_t, TileSize> sizes[] = {
#include "tiles.inc"
  };
  for (const auto& [id, size] : sizes) {
    if (id == tile) return size;
  }
  return std::nullopt;
}

Words Algorithms::names() const {
  List found = suggested();
  if (job_.is_exhaustive()) add_all(found);
  Words names;
  std::set<std::string> seen;
  for (const Algorithm& each : found) {
    if (each.workspaceSize > job_.max_workspace_bytes()) continue;
    std::string name = name_of(settings_of(each.algo));
    if (seen.insert(name).second) names.push_back(std::move(name));
  }
  if (!names.empty()) return names;
  throw Unsupported(found.empty()
                        ? "cuBLAS has no algorithm for this problem in the precision asked for"
                        : "cuBLAS has no algorithm for this problem within a workspace of " +
                              bytes_text(job_.max_workspace_bytes()));
}

Algorithm Algorithms::named(const std::string& name) const {
  const Settings settings = settings_named(name);
  for (const Algorithm& each : suggested()) {
    if (name_of(settings_of(each.algo)) == name) return each;
  }
  if (const auto plain = with_id(settings.id)) {
    if (const auto algorithm = checked(*plain, settings)) return *algorithm;
  }
  throw Unsupported("cuBLAS cannot run " + name + " on this problem in the precision asked for");
}

Algorithm Algorithms::first_within(uint64_t workspace_bytes) const {
  List found;
  ask_heuristic(workspace_bytes, 8, found);
  if (!found.empty()) return found.front();
  throw Unsupported("cuBLAS has no algorithm for this problem in the precision asked for");
}

Algorithms::List Algorithms::suggested() const {
  List found;
  for (const uint64_t bytes : usual_workspaces) ask_heuristic(bytes, 8, found);
  return found;
}

void Algorithms::ask_heuristic(uint64_t workspace_bytes, int most, List& found) const {
  const auto preferences =
      create(lt().cublasLtMatmulPreferenceCreate, lt().cublasLtMatmulPreferenceDestroy);
  const auto setter = lt().cublasLtMatmulPreferenceSetAttribute;
  set(preferences, setter, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
  set(preferences, setter, CUBLASLT_MATMUL_PREF_IMPL_MASK, ~narrower_ways());
  set(preferences, setter, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, exact_reductions());
  const Addresses& at = product_.at;
  for (const auto& [which, address] :
       {std::pair{CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, at.b},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, at.a},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, product_.gemm.has_c() ? at.c : at.d},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, at.d}}) {
    set(preferences, setter, which,
        static_cast<uint32_t>(std::gcd(reinterpret_cast<uintptr_t>(address), 256)));
  }

  List answers(most);
  int count = 0;
  const cublasStatus_t status = lt().cublasLtMatmulAlgoGetHeuristic(
      product_.handle, product_.operation.get(), product_.b.get(), product_.a.get(),
      product_.c.get(), product_.d.get(), preferences.get(), most, answers.data(), &count);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) return;
  // That is also its answer to a mode of scaling that the card lacks.
  if (status == CUBLAS_STATUS_INVALID_VALUE && product_.gemm.is_quantised()) return;
  check(status, "looking for an algorithm for these types and this epilogue");
  for (const Algorithm& each : std::span(answers).first(count)) {
    if (each.state == CUBLAS_STATUS_SUCCESS && avoids(narrower_ways(), each.algo)) {
      found.push_back(each);
    }
  }
}

void Algorithms::add_all(List& found) const {
  ask_heuristic(uint64_t{1} << 30U, 256, found);
  const cudaDataType a = type_of(product_.gemm.dtype);
  const cudaDataType b = type_of(product_.gemm.b_dtype);
  const cudaDataType out = type_of(product_.gemm.out_dtype);
  std::array<int, 256> ids{};
  int count = 0;
  check(lt().cublasLtMatmulAlgoGetIds(product_.handle, product_.compute_type, product_.scale_type,
                                      b, a, out, out, ids.size(), ids.data(), &count),
        "listing its algorithms");
  for (const int id : std::span(ids).first(count)) {
    const auto plain = with_id(id);
    if (plain && suits_alignment(*plain)) add_tiles(*plain, found);
  }
}

void Algorithms::add_tiles(const cublasLtMatmulAlgo_t& plain, List& found) const {
  const bool has_clusters = std::stoi(job_.facts()["compute_capability"].text()) >= 9;
  const uint32_t last_option = capability(plain, CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX);
  const std::vector<uint32_t> all_stages = listed_ids(plain, CUBLASLT_ALGO_CAP_STAGES_IDS);
  Settings settings{.id = settings_of(plain).id};
  for (const uint32_t tile : listed_ids(plain, CUBLASLT_ALGO_CAP_TILE_IDS)) {
    settings.tile = tile;
    for (const uint32_t stages : all_stages) {
      settings.stages = stages;
      for (settings.option = 0; settings.option <= last_option; ++settings.option) {
        for (const uint32_t cluster :
             std::span(clusters).first(has_clusters ? clusters.size() : 1)) {
          settings.cluster = cluster;
          if (checked(plain, settings)) add_splits(plain, settings, found);
        }
      }
    }
  }
}

/// The sum may be split into any number of parts. That pays only while the tiles are too few to
/// fill the card a few times over.
void Algorithms::add_splits(const cublasLtMatmulAlgo_t& plain, Settings settings,
                            List& found) const {
  const GemmParams& gemm = product_.gemm;
  const TileSize tile = tile_size(settings.tile).value_or(TileSize{gemm.n, gemm.m});
  const uint64_t tiles = gemm.batch * ceil_div(gemm.n, tile.rows) * ceil_div(gemm.m, tile.columns);
  const uint64_t most_parts =
      capability(plain, CUBLASLT_ALGO_CAP_SPLITK_SUPPORT) == 0
          ? 1
          : std::min(gemm.k / 32, 8 * job_.facts()["compute_units"].count() / tiles);
  const uint32_t reductions = capability(plain, CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK);
  const uint32_t last_swizzle =
      capability(plain, CUBLASLT_ALGO_CAP_CTA_SWIZZLING_SUPPORT) != 0 ? 1 : 0;
  const auto add = [&](uint32_t parts, uint32_t reduction) {
    settings.split_k = parts;
    settings.reduction = reduction;
    for (settings.swizzle = 0; settings.swizzle <= last_swizzle; ++settings.swizzle) {
      if (const auto algorithm = checked(plain, settings)) found.push_back(*algorithm);
    }
  };
  add(1, CUBLASLT_REDUCTION_SCHEME_NONE);
  for (const uint32_t parts : {2, 3, 4, 6, 8, 12, 16, 32, 64}) {
    for (uint32_t reduction = 1; reduction <= reductions && parts <= most_parts; reduction *= 2) {
      if ((reduction & reductions) != 0) add(parts, reduction);
    }
  }
}

std::optional<cublasLtMatmulAlgo_t> Algorithms::with_id(uint32_t id) const {
  const cudaDataType a = type_of(product_.gemm.dtype);
  const cudaDataType b = type_of(product_.gemm.b_dtype);
  const cudaDataType out = type_of(product_.gemm.out_dtype);
  cublasLtMatmulAlgo_t algorithm{};
  const cublasStatus_t status =
      lt().cublasLtMatmulAlgoInit(product_.handle, product_.compute_type, product_.scale_type, b, a,
                                  out, out, static_cast<int>(id), &algorithm);
  if (status != CUBLAS_STATUS_SUCCESS || !avoids(narrower_ways(), algorithm)) return std::nullopt;
  return algorithm;
}

std::optional<Algorithm> Algorithms::checked(cublasLtMatmulAlgo_t algorithm,
                                             const Settings& settings) const {
  if ((settings.reduction & ~exact_reductions()) != 0) return std::nullopt;
  for (const Setting& each : std::span(each_setting).subspan(1)) {  // The id cannot be set.
    const cublasStatus_t status = lt().cublasLtMatmulAlgoConfigSetAttribute(
        &algorithm, each.attribute, &(settings.*each.number), each.bytes);
    if (status != CUBLAS_STATUS_SUCCESS) return std::nullopt;
  }
  Algorithm result{};
  const cublasStatus_t status = lt().cublasLtMatmulAlgoCheck(
      product_.handle, product_.operation.get(), product_.b.get(), product_.a.get(),
      product_.c.get(), product_.d.get(), &algorithm, &result);
  if (status != CUBLAS_STATUS_SUCCESS) return std::nullopt;
  result.algo = algorithm;
  return result;
}

/// The library's own check does not promise this.
bool Algorithms::suits_alignment(const cublasLtMatmulAlgo_t& algorithm) const {
  const auto suits = [&](const char* name, cublasLtMatmulAlgoCapAttributes_t which) {
    const Tensor& tensor = job_.tensor(job_.find(name) != nullptr ? name : "d");
    uint64_t bytes = 256;
    for (const uint64_t stride : std::span(tensor.strides, tensor.rank - 1)) {
      bytes = std::gcd(bytes, stride * dtype_bytes(tensor.dtype));
    }
    return capability(algorithm, which) <= bytes;
  };
  return suits("b", CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES) &&
         suits("a", CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES) &&
         suits("c", CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES) &&
         suits("d", CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES);
}

/// The ways of computing that are narrower than the inputs' type, or imitate it.
uint64_t Algorithms::narrower_ways() const {
  uint64_t flags = CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_16F;
  if (product_.gemm.dtype != ASSAY_I8) flags |= CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_8I;
  if (!product_.gemm.is_tf32) flags |= CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32;
  if (dtype_bytes(product_.gemm.dtype) > 2) {
    flags |= CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_16F | CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_16BF;
  }
  return flags;
}

/// All schemes but one round a split sum's parts to the output's type.
uint32_t Algorithms::exact_reductions() const {
  return dtype_bytes(product_.gemm.out_dtype) == 2 ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE
                                                   : CUBLASLT_REDUCTION_SCHEME_MASK;
}

}  // namespace assay::cublas
