// The command lines that HIPBLASLT_LOG_MASK=32 and ROCBLAS_LAYER=2 log, one for each call.
#include <cctype>
#include <sstream>
#include <utility>

#include "gemm_list.hpp"

namespace assay::gemm_calls {
namespace {

/// Each option is taken once, so that those which nothing reads can be named.
class BenchOptions {
 public:
  explicit BenchOptions(const std::string& text) {
    std::istringstream words(text);
    std::string* value = nullptr;
    for (std::string word; words >> word && !contains({"|", ">", "#", ";"}, word);) {
      const bool is_option = word.size() > 1 && word[0] == '-' &&
                             (word[1] == '-' || std::isalpha(static_cast<uint8_t>(word[1])) != 0);
      if (is_option) {
        const size_t equals = std::min(word.find('='), word.size());
        const size_t start = word[1] == '-' ? 2 : 1;
        value = &options_[word.substr(start, equals - start)];
        *value = word.substr(std::min(equals + 1, word.size()));
      } else if (value != nullptr) {
        *std::exchange(value, nullptr) = word;
      }
    }
  }

  /// By any of its names. It is empty for a flag.
  std::string take(const Words& names, std::string fallback) {
    for (const std::string& name : names) {
      if (auto option = options_.extract(name)) fallback = option.mapped();
    }
    return fallback;
  }
  bool take_flag(const std::string& name) { return !contains({"0", "false"}, take({name}, "0")); }
  uint64_t take_count(const Words& names, const char* fallback) {
    return count_in(take(names, fallback), names.front());
  }

  const std::map<std::string, std::string>& rest() const { return options_; }

 private:
  std::map<std::string, std::string> options_;
};

std::string bench_type(std::string name) {
  static const std::map<std::string, std::string> names{{"h", "f16"},
                                                        {"s", "f32"},
                                                        {"d", "f64"},
                                                        {"f16_r", "f16"},
                                                        {"f32_r", "f32"},
                                                        {"f64_r", "f64"},
                                                        {"bf16_r", "bf16"},
                                                        {"xf32_r", "tf32"},
                                                        {"i8_r", "i8"},
                                                        {"i32_r", "i32"},
                                                        {"f8_r", "f8e4m3"},
                                                        {"bf8_r", "f8e5m2"},
                                                        {"f8_fnuz_r", "f8e4m3fnuz"},
                                                        {"bf8_fnuz_r", "f8e5m2fnuz"},
                                                        {"f4_r", "f4e2m1"}};
  if (name.starts_with("c_")) name.erase(0, 2);
  const auto found = names.find(name);
  return found != names.end() ? found->second : name;
}

Matrix bench_matrix(BenchOptions& options, const std::string& name, const std::string& type) {
  Matrix matrix{.type = bench_type(options.take({name + "_type"}, type)),
                .ld = options.take_count({"ld" + name}, "0")};
  if (const std::string stride = options.take({"stride_" + name}, ""); !stride.empty())
    matrix.batch_stride = count_in(stride, "stride_" + name);
  return matrix;
}

/// Its versions take a flag, a letter or a number. Its blocks are those of the MX formats.
std::string bench_scale(BenchOptions& options, const std::string& name, GemmCall& call) {
  const std::string mode = options.take({name}, "0");
  if (contains({"0", "false"}, mode)) return "none";
  if (contains({"", "1", "s", "true"}, mode)) return "tensor";
  if (contains({"2", "v"}, mode)) return "row";
  if (mode != "3")
    throw Unsupported("gemm has no scales like " + in_quotes("--" + name + " " + mode));
  call.scale_type = "f8e8m0";
  return "block";
}

void read_bench_epilogue(BenchOptions& options, GemmCall& call) {
  for (const std::string flag : {"gradient", "use_e", "amaxD", "grouped_gemm"}) {
    if (options.take_flag(flag)) throw Unsupported("gemm has nothing like --" + flag);
  }
  const std::string bias_type = options.take({"bias_type"}, "default");
  if (options.take_flag("bias_vector"))
    call.bias_type = bias_type == "default" ? call.d.type : bench_type(bias_type);
  call.activation = options.take({"activation_type"}, "none");
  call.scales_rows = options.take_flag("scaleAlpha_vector");
  for (const std::string scale : {"scaleC", "scaleD"}) {
    if (options.take_flag(scale)) call.changes.push_back("--" + scale + " is not applied");
  }
}

GemmCall read_bench_call(BenchOptions options, bool is_lt) {
  for (const std::string flag : {"yaml", "data", "help", "h", "version"}) {
    if (options.take_flag(flag))
      throw Unsupported("with the option " + in_quotes(flag) +
                        ", the line does not describe a call");
  }
  const std::string function = options.take({"f", "function"}, is_lt ? "matmul" : "gemm");
  if (!contains({"matmul", "gemm", "gemm_ex", "gemm_batched", "gemm_batched_ex",
                 "gemm_strided_batched", "gemm_strided_batched_ex"},
                function))
    throw Unsupported(in_quotes(function) + " is not a matrix product that gemm supports");

  const std::string type = options.take({"r", "precision"}, is_lt ? "f16_r" : "f32_r");
  GemmCall call{.m = options.take_count({"m", "sizem"}, "128"),
                .n = options.take_count({"n", "sizen"}, "128"),
                .k = options.take_count({"k", "sizek"}, "128"),
                .batch = options.take_count({"batch_count", "batch"}, "1"),
                .a = bench_matrix(options, "a", type),
                .b = bench_matrix(options, "b", type),
                .c = bench_matrix(options, "c", type),
                .d = bench_matrix(options, "d", type),
                .compute_type = bench_type(options.take({"compute_type"}, is_lt ? "f32_r" : type)),
                .alpha = real_in(options.take({"alpha"}, "1"), "alpha"),
                .beta = real_in(options.take({"beta"}, "0"), "beta")};
  call.a.is_transposed = lower(options.take({"transA", "transposeA"}, "N")) != "n";
  call.b.is_transposed = lower(options.take({"transB", "transposeB"}, "N")) != "n";
  if (!is_lt && !function.ends_with("_ex")) call.d = call.c;
  if (!is_lt && function.find("batched") == std::string::npos) call.batch = 1;
  if (function.starts_with("gemm_batched"))
    call.changes.emplace_back("its arrays of pointers become packed batches");
  if (options.take({"math_mode"}, "0") == "1" && call.compute_type == "f32")
    call.compute_type = "tf32";
  call.a.scale = bench_scale(options, "scaleA", call);
  call.b.scale = bench_scale(options, "scaleB", call);
  read_bench_epilogue(options, call);

  // These say how the bench program runs, or matter only beside something that is named above.
  static const Words harmless = split(
      "algo algo_method alphai any_stride api api_method atomics_allowed atomics_not_allowed "
      "aux_type batch_mode betai bias_source cold_iters device flags flush i initialization iters "
      "j lde print_kernel_info requested_solution rotating scale_type solution_index stride_e "
      "use_gpu_timer v verify workspace",
      ' ');
  for (const auto& [name, value] : options.rest()) {
    if (!contains(harmless, name))
      call.changes.push_back("the option " + in_quotes(name) + " is ignored");
  }
  return call;
}

}  // namespace

Imported import_bench_log(const std::string& path) {
  GemmList list;
  for_each_line(path, [&](const std::string& line, const std::string& place) {
    for (const std::string program : {"hipblaslt-bench ", "rocblas-bench "}) {
      const size_t start = line.find(program);
      if (start == std::string::npos || line.find('#') < start) continue;
      const std::string options(trim(line.substr(start + program.size())));
      if (!options.starts_with('-')) continue;
      list.add(place, [&] {
        if (options.ends_with('\\')) throw Unsupported("it goes on in the next line");
        if (options.find("-bench ") != std::string::npos)
          throw Unsupported("it holds several calls");
        return read_bench_call(BenchOptions(options), program.starts_with("hip"));
      });
    }
  });
  return list.finish();
}

}  // namespace assay::gemm_calls
