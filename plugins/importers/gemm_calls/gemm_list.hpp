// Calls of a column-major BLAS, as problems of the row-major workload `gemm`.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/importer.hpp"
#include "common/words.hpp"

namespace assay::gemm_calls {

struct Matrix {
  std::string type{};  ///< As `gemm` names it, or else as the file does.
  bool is_transposed = false;
  uint64_t ld = 0;  ///< 0 if it is dense.
  std::optional<uint64_t> batch_stride{};
  std::string scale = "none";  ///< As `gemm` names it.
};

/// d = activation(alpha op(a) op(b) + beta c + bias), where d has m rows and n columns.
struct GemmCall {
  uint64_t m = 0;
  uint64_t n = 0;
  uint64_t k = 0;
  uint64_t batch = 1;
  Matrix a{};
  Matrix b{};
  Matrix c{};
  Matrix d{};
  std::string compute_type = "f32";  ///< Or "tf32".
  double alpha = 1;
  double beta = 0;
  std::string bias_type{};  ///< Empty if it has no bias. A bias has m elements.
  std::string activation = "none";
  std::string scale_type = "f32";  ///< It decides the length of a block.
  bool scales_rows = false;
  Words changes{};  ///< How the problem will differ from the call.
};

/// These two throw Unsupported for other text, so that only its own call is left out.
uint64_t count_in(const std::string& text, const std::string& name);
double real_in(const std::string& text, const std::string& name);

/// Calls `take` with each line, and with its place, such as "line 3".
void for_each_line(const std::string& path,
                   const std::function<void(const std::string&, const std::string&)>& take);

class GemmList {
 public:
  /// If `read` throws Unsupported, or `gemm` cannot express its call, that becomes a note.
  void add(const std::string& place, const std::function<GemmCall()>& read);
  void note(const std::string& place, const std::string& text);

  /// Throws Unsupported if it was given nothing: the file is then of another format.
  Imported finish() const;

 private:
  /// Texts in the order of their first use, and how often each came.
  struct Tally {
    struct Entry {
      std::string text;
      std::string first_place;
      uint64_t count = 0;

      std::string places() const;
    };
    std::vector<Entry> entries;
    std::map<std::string, size_t> indices;

    void add(const std::string& text, const std::string& place);
  };

  Tally problems_;
  Tally notes_;
};

Imported import_bench_log(const std::string& path);
Imported import_trace_log(const std::string& path);
Imported import_tensile(const std::string& path);

}  // namespace assay::gemm_calls
