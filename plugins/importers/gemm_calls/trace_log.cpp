// cuBLASLt's trace: a line for each product, with descriptors such as Adesc=[type=R_16F rows=64].
#include <sstream>

#include "gemm_list.hpp"

namespace assay::gemm_calls {
namespace {

/// A line's values by their keys in lower case, with those of descriptors as "adesc.rows".
class TraceFields {
 public:
  explicit TraceFields(const std::string& line) {
    std::istringstream words(lower(line));
    std::string within;
    for (std::string word; words >> word;) {
      if (const size_t opening = word.find("=["); opening != std::string::npos) {
        within = word.substr(0, opening) + ".";
        word.erase(0, opening + 2);
      }
      const bool closes = word.ends_with(']');
      if (closes) word.pop_back();
      if (const size_t equals = word.find('='); equals != std::string::npos)
        fields_[within + word.substr(0, equals)] = word.substr(equals + 1);
      if (closes) within.clear();
    }
  }

  std::string text(const std::string& key, const std::string& fallback = "") const {
    const auto found = fields_.find(key);
    if (found == fields_.end() && fallback.empty()) throw Unsupported("it has no " + key);
    return found != fields_.end() ? found->second : fallback;
  }
  uint64_t count(const std::string& key, const std::string& fallback = "") const {
    return count_in(text(key, fallback), key);
  }
  bool has(const std::string& key) const { return fields_.contains(key); }

 private:
  std::map<std::string, std::string> fields_;
};

std::string trace_type(const std::string& name) {
  static const std::map<std::string, std::string> names{
      {"r_16f", "f16"},        {"r_16bf", "bf16"},
      {"r_32f", "f32"},        {"r_64f", "f64"},
      {"r_8i", "i8"},          {"r_32i", "i32"},
      {"r_8f_e4m3", "f8e4m3"}, {"r_8f_e5m2", "f8e5m2"},
      {"r_4f_e2m1", "f4e2m1"}, {"compute_32i", "i32"},
      {"compute_16f", "f16"},  {"compute_32f", "f32"},
      {"compute_64f", "f64"},  {"compute_32f_fast_tf32", "tf32"}};
  const auto found = names.find(name.substr(0, name.find("_pedantic")));
  return found != names.end() ? found->second : name;
}

Matrix trace_matrix(const TraceFields& fields, const std::string& name) {
  const std::string descriptor = name + "desc.";
  if (const std::string order = fields.text(descriptor + "order", "order_col");
      order != "order_col")
    throw Unsupported("a matrix has " + in_quotes(order));
  return {.type = trace_type(fields.text(descriptor + "type")),
          .is_transposed = fields.text("computedesc.trans" + name, "op_n") != "op_n",
          .ld = fields.count(descriptor + "ld"),
          .batch_stride = fields.count(descriptor + "stridedbatchoffset", "0")};
}

void read_trace_epilogue(const TraceFields& fields, GemmCall& call) {
  const std::string epilogue = fields.text("computedesc.epilogue", "epilogue_default");
  for (const std::string& part : split(epilogue, '_')) {
    if (part == "bias") {
      call.bias_type = trace_type(fields.text("computedesc.biasdatatype", call.d.type));
    } else if (part == "relu" || part == "gelu") {
      call.activation = part;
    } else if (part != "epilogue" && part != "default") {
      throw Unsupported("gemm has nothing like " + in_quotes(epilogue));
    }
  }
  call.scales_rows =
      fields.text("computedesc.pointermode", "host").find("vector") != std::string::npos;
  if (fields.has("computedesc.cscalepointer") || fields.has("computedesc.dscalepointer"))
    call.changes.emplace_back("the scales of C and D are not applied");
  if (fields.text("computedesc.fastaccummode", "0") != "0")
    call.changes.emplace_back("its fast accumulation becomes sums in f32");
}

std::string trace_scale(const TraceFields& fields, const std::string& name, GemmCall& call) {
  if (!fields.has("computedesc." + name + "scalepointer")) return "none";
  const std::string mode = fields.text("computedesc." + name + "scalemode", "scalar_32f");
  if (mode == "scalar_32f") return "tensor";
  if (mode == "outer_vec_32f") return "row";
  if (mode == "vec32_ue8m0") {
    call.scale_type = "f8e8m0";
  } else if (mode == "vec16_ue4m3") {
    call.scale_type = "f8e4m3";
  } else if (mode == "blk128x128_32f") {
    call.changes.emplace_back("its scales of 128 by 128 become one for each row of such a block");
  } else if (mode != "vec128_32f") {
    throw Unsupported("gemm has no scales like " + in_quotes(mode));
  }
  return "block";
}

GemmCall read_trace_call(const TraceFields& fields) {
  GemmCall call{.m = fields.count("ddesc.rows"),
                .n = fields.count("ddesc.cols"),
                .batch = fields.count("ddesc.batchcount", "1"),
                .a = trace_matrix(fields, "a"),
                .b = trace_matrix(fields, "b"),
                .c = trace_matrix(fields, "c"),
                .d = trace_matrix(fields, "d"),
                .compute_type = trace_type(fields.text("computedesc.computetype")),
                .alpha = real_in(fields.text("alpha", "1"), "alpha")};
  call.k = fields.count(call.a.is_transposed ? "adesc.rows" : "adesc.cols");
  if (const std::string beta = fields.text("beta", "?"); beta != "?") {
    call.beta = real_in(beta, "beta");
  } else {
    call.beta = 1;
    call.changes.emplace_back("the log does not show beta, so it is taken as 1");
  }
  call.a.scale = trace_scale(fields, "a", call);
  call.b.scale = trace_scale(fields, "b", call);
  read_trace_epilogue(fields, call);
  return call;
}

}  // namespace

Imported import_trace_log(const std::string& path) {
  GemmList list;
  for_each_line(path, [&](const std::string& line, const std::string& place) {
    if (line.find("[Trace][") != std::string::npos && line.find("atmul] ") != std::string::npos)
      list.add(place, [&] { return read_trace_call(TraceFields(line)); });
  });
  return list.finish();
}

}  // namespace assay::gemm_calls
