#include "peak_rates.hpp"

#include <array>

namespace assay::cuda {
namespace {

/// FLOP a clock on one multiprocessor, for the fastest unit that has the type. 0 is unknown.
struct Rates {
  double f32 = 0;
  double f64 = 0;
  double f16 = 0;
  double bf16 = 0;
  double tf32 = 0;
  double i8 = 0;
  double i4 = 0;
  double fp8 = 0;
  double fp4 = 0;
};

Rates rates_of(const Card& card) {
  // Cards of one capability differ in their tensor cores, so those rates go by the product's name.
  struct Product {
    int capability;
    std::string_view name;
    Rates rates;
  };
  constexpr std::array products{
      Product{70, "V100", {128, 64, 1024, 0}}, Product{75, "T4", {128, 4, 1024, 0, 0, 2048, 4096}},
      Product{80, "A100", {128, 128, 2048, 2048, 1024, 4096, 8192}},
      Product{90, "H100", {256, 256, 4096, 4096, 2048, 8192, 0, 8192}},
      Product{90, "H200", {256, 256, 4096, 4096, 2048, 8192, 0, 8192}},
      // The `peak` workload cannot measure these two, as it lacks their fastest instructions.
      Product{90, "H800", {256, 0, 4096, 4096, 2048, 8192, 0, 8192}},
      Product{100, "B200", {256, 0, 8192, 8192, 4096, 16384, 0, 16384, 32768}}};
  for (const Product& product : products) {
    const size_t at = card.name.find(product.name);
    if (product.capability != card.capability || at == std::string_view::npos) continue;
    const std::string_view rest = card.name.substr(at + product.name.size());
    if (rest.empty() || rest.front() < '0' || rest.front() > '9') return product.rates;
  }

  const auto without_f64_tensor_cores = [&](double f32) {
    return Rates{f32, card.f32_over_f64 > 0 ? f32 / card.f32_over_f64 : 0};
  };
  switch (card.capability) {
    case 60:
    case 70:
    case 75: return without_f64_tensor_cores(128);
    case 61:
    case 86:
    case 89:
    case 120: return without_f64_tensor_cores(256);
    case 80: return {128};
    case 90:
    case 100: return {256};
    default: return {};
  }
}

}  // namespace

void add_peak_rates(const Card& card, Value& facts) {
  if (card.integrated) return;  // Its clocks are not reported as a card's are.
  const auto add = [&](const char* name, double rate) {
    if (rate > 0) facts.set(name, rate);
  };
  // A MIG slice shares the bus whose width it reports.
  const bool slice = card.name.find("MIG") != std::string_view::npos;
  if (!slice) add("peak_gbps", 2.0 * card.memory_clock_khz * card.bus_bits / 8 / 1e6);

  const Rates rates = rates_of(card);
  const double gigaclocks = 1.0 * card.multiprocessors * card.clock_khz / 1e6;
  add("peak_gflops_f32", rates.f32 * gigaclocks);
  add("peak_gflops_f64", rates.f64 * gigaclocks);
  add("peak_gflops_f16", rates.f16 * gigaclocks);
  add("peak_gflops_bf16", rates.bf16 * gigaclocks);
  add("peak_gflops_tf32", rates.tf32 * gigaclocks);
  add("peak_gflops_i8", rates.i8 * gigaclocks);
  add("peak_gflops_i4", rates.i4 * gigaclocks);
  add("peak_gflops_f8e4m3", rates.fp8 * gigaclocks);
  add("peak_gflops_f8e5m2", rates.fp8 * gigaclocks);
  add("peak_gflops_f4e2m1", rates.fp4 * gigaclocks);
}

}  // namespace assay::cuda
