#include "gemm_list.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "common/files.hpp"

namespace assay::gemm_calls {
namespace {

template <class Number>
Number number_in(const std::string& text, const std::string& name) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, number);
  const auto real = static_cast<double>(number);
  if (fault != std::errc() || stop != end || !(std::abs(real) < 1e18))
    throw Unsupported(fmt::format("its {} is {}", name, in_quotes(text)));
  return number;
}

bool is_whole_type(const std::string& type) { return type == "i8"; }
bool is_narrow_type(const std::string& type) {
  return contains({"i8", "f8e4m3", "f8e5m2", "f4e2m1"}, type);
}

/// AMD's CDNA 3 has fp8 with another bias, and the same cost.
void replace_fnuz(GemmCall& call) {
  for (Matrix* matrix : {&call.a, &call.b}) {
    if (!matrix->type.ends_with("fnuz")) continue;
    matrix->type.resize(matrix->type.size() - 4);
    add_once(call.changes, "its fp8 is AMD's fnuz, which becomes the standard format");
  }
}

void drop_scales_of_wide_types(GemmCall& call) {
  for (Matrix* matrix : {&call.a, &call.b}) {
    if (is_narrow_type(matrix->type) || std::exchange(matrix->scale, "none") == "none") continue;
    add_once(call.changes, "the scales of a matrix of 16 bits or more are not applied");
  }
}

/// A, which becomes b, is narrow.
void require_quantisable(const GemmCall& call) {
  const bool in_integers = is_whole_type(call.b.type);
  if (call.b.type == "f64" ||
      (is_narrow_type(call.b.type) && is_whole_type(call.a.type) != in_integers))
    throw Unsupported("its A and B have different types");
  if (call.compute_type != (in_integers ? "i32" : "f32") || call.d.type == "f64")
    throw Unsupported(
        fmt::format("it sums {} in {} for {}", call.b.type, call.compute_type, call.d.type));
  if ((call.a.type == "f4e2m1" && (!call.a.is_transposed || (call.k | call.a.ld) % 2 != 0)) ||
      (call.b.type == "f4e2m1" && (call.b.is_transposed || (call.k | call.b.ld) % 2 != 0)))
    throw Unsupported("its 4 bits are not in pairs along k");
  const bool is_exact = call.d.type == "i32";
  const double largest =
      16384 * static_cast<double>(call.k) * (is_exact ? std::max(std::abs(call.alpha), 1.0) : 1);
  if (in_integers && largest + 4 * std::abs(call.beta) > INT32_MAX)
    throw Unsupported("its sums may overflow i32");
  const bool is_plain = call.a.scale == "none" && call.b.scale == "none" &&
                        call.bias_type.empty() && call.activation == "none" && !call.scales_rows &&
                        call.alpha == std::trunc(call.alpha) && call.beta == std::trunc(call.beta);
  if (is_exact && !(in_integers && is_plain))
    throw Unsupported("gemm stores only plain sums of integers as i32");
}

void require_expressible(const GemmCall& call) {
  if (call.m == 0 || call.n == 0 || call.k == 0 || call.batch == 0)
    throw Unsupported("one of its sizes is 0");
  const std::string& c_type = call.beta != 0 ? call.c.type : call.d.type;
  const std::string sum_type = call.compute_type == "tf32" ? "f32" : call.compute_type;
  const bool is_quantised = is_narrow_type(call.a.type);
  const auto require_wide = [](const std::string& type, bool is_excused) {
    if (is_excused || contains({"f16", "bf16", "f32", "f64"}, type)) return;
    throw Unsupported((is_narrow_type(type) ? "gemm has no output of " : "gemm has no type ") +
                      in_quotes(type));
  };
  for (const std::string& type : {call.a.type, call.b.type})
    require_wide(type, is_narrow_type(type));
  for (const std::string& type : {c_type, call.d.type, sum_type})
    require_wide(type, is_quantised && type == "i32");
  require_wide(call.bias_type, call.bias_type.empty());
  if (!is_quantised && call.a.type != call.b.type)
    throw Unsupported("its A and B have different types");
  if (c_type != call.d.type) throw Unsupported("its C and D have different types");
  if (!contains({"none", "relu", "gelu"}, call.activation))
    throw Unsupported("gemm has no activation " + in_quotes(call.activation));
  if (is_quantised) return require_quantisable(call);
  if (sum_type != call.a.type && sum_type != "f64" && (sum_type != "f32" || call.a.type == "f64"))
    throw Unsupported(fmt::format("it sums {} in {}", call.a.type, sum_type));
}

/// A column-major matrix is its transpose in row-major order. So the problem is the transposed
/// product, with m and n exchanged, and A and B too. It touches the same bytes in the same way.
/// Parameters at their defaults are left out, so that equal problems have equal texts.
std::string params_of(GemmCall& call) {
  std::string params = fmt::format("m: {}, n: {}, k: {}", call.n, call.m, call.k);
  const auto set = [&](bool is_wanted, std::string_view name, const std::string& value) {
    if (is_wanted) params += fmt::format(", {}: {}", name, value);
  };
  const std::string& type = call.b.type;
  const bool is_quantised = is_narrow_type(call.a.type);
  const bool is_tf32 = call.compute_type == "tf32";
  set(call.batch > 1, "batch", std::to_string(call.batch));
  set(true, "dtype", is_tf32 && type == "f32" ? "tf32" : type);
  set(call.a.type != type, "b_dtype", call.a.type);
  set(call.a.scale != "none", "scale", call.a.scale);
  set(is_narrow_type(type) && call.b.scale != call.a.scale, "a_scale", call.b.scale);
  set(call.a.scale == "block" || call.b.scale == "block", "scale_dtype", call.scale_type);
  set(call.d.type != type, "out_dtype", call.d.type);
  set(!is_tf32 && !is_quantised && call.compute_type != (type == "f64" ? "f64" : "f32"),
      "acc_dtype", call.compute_type);
  set(call.b.is_transposed, "trans_a", "true");
  set(call.a.is_transposed != is_quantised, "trans_b", is_quantised ? "false" : "true");

  const auto lay_out = [&](const char* ld, char name, const Matrix& matrix, uint64_t rows,
                           uint64_t columns) {
    if (matrix.is_transposed) std::swap(rows, columns);
    set(matrix.ld > rows, ld, std::to_string(matrix.ld));
    const uint64_t stride = std::max(matrix.ld, rows) * columns;
    if (call.batch > 1 && matrix.batch_stride.value_or(stride) != stride)
      call.changes.push_back(fmt::format("the batch of {} is packed, whatever its stride", name));
  };
  lay_out("lda", 'B', call.b, call.k, call.n);
  lay_out("ldb", 'A', call.a, call.m, call.k);
  if (call.beta != 0) lay_out("ldc", 'C', call.c, call.m, call.n);
  lay_out("ldd", 'D', call.d, call.m, call.n);

  set(call.alpha != 1, "alpha", fmt::format("{}", call.alpha));
  set(call.beta != 0, "beta", fmt::format("{}", call.beta));
  set(!call.bias_type.empty(), "bias", call.bias_type);
  set(call.scales_rows, "factor_dim", "n");
  set(call.activation != "none", "activation", call.activation);
  return params;
}

}  // namespace

uint64_t count_in(const std::string& text, const std::string& name) {
  return number_in<uint64_t>(text, name);
}

double real_in(const std::string& text, const std::string& name) {
  return number_in<double>(text, name);
}

void for_each_line(const std::string& path,
                   const std::function<void(const std::string&, const std::string&)>& take) {
  const std::string text = read_file(path);
  uint64_t number = 0;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    take(text.substr(start, end - start), fmt::format("line {}", ++number));
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
}

std::string GemmList::Tally::Entry::places() const {
  return count == 1 ? first_place : fmt::format("{} and {} more", first_place, count - 1);
}

void GemmList::Tally::add(const std::string& text, const std::string& place) {
  const auto [index, is_new] = indices.try_emplace(text, entries.size());
  if (is_new) entries.push_back({text, place});
  ++entries[index->second].count;
}

void GemmList::add(const std::string& place, const std::function<GemmCall()>& read) {
  try {
    GemmCall call = read();
    replace_fnuz(call);
    drop_scales_of_wide_types(call);
    require_expressible(call);
    problems_.add(params_of(call), place);
    for (const std::string& change : call.changes) note(place, change);
  } catch (const Unsupported& reason) {
    note(place, std::string("left out, as ") + reason.what());
  }
}

void GemmList::note(const std::string& place, const std::string& text) { notes_.add(text, place); }

Imported GemmList::finish() const {
  if (problems_.entries.empty() && notes_.entries.empty()) throw Unsupported("it holds no call");
  Imported imported;
  for (const auto& each : notes_.entries)
    imported.notes.push_back(each.places() + ": " + each.text);
  if (problems_.entries.empty()) return imported;
  std::string& suite = imported.suite.emplace(
      "# gemm is row-major, so each call has its m and n exchanged, and its A and B.\n"
      "backends: gpu\nbenchmarks:\n  - workload: gemm\n    params:\n");
  constexpr size_t most_bytes = 900'000;  // A suite's file may have 1 MiB.
  size_t written = 0;
  for (; written < problems_.entries.size() && suite.size() < most_bytes; ++written) {
    const Tally::Entry& each = problems_.entries[written];
    suite += fmt::format("      - {{{}}}  # {}\n", each.text, each.places());
  }
  if (written < problems_.entries.size()) {
    imported.notes.push_back(fmt::format("left out, as the suite is full: {} from {} on",
                                         counted(problems_.entries.size() - written, "problem"),
                                         problems_.entries[written].first_place));
  }
  return imported;
}

}  // namespace assay::gemm_calls
