#include "solution_definition.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/dtype.hpp>

#include "common/comments.hpp"
#include "common/files.hpp"
#include "native_code/source_text.hpp"

namespace assay::own {
namespace {

/// Whether the file plainly declares it __global__. One that a macro declares is found out later.
bool declares_kernel(const std::string& file, const std::string& entry) {
  const std::string name(native::first_word(entry));
  if (!is_file(file) || name.empty()) return false;
  const std::string text = without_comments(native::read_spliced(file));
  for (size_t at = text.find("__global__"); at != std::string::npos;
       at = text.find("__global__", at + 1)) {
    const std::string head = text.substr(at, text.find_first_of("{;#", at) - at);
    const size_t found = head.find(name + "(");
    if (found != std::string::npos && found > 0 && native::first_word(&head[found - 1]).empty())
      return true;
  }
  return false;
}

void check_entry(const Definition& node, const Step& step) {
  using enum Language;
  const Language language = step.code.language;
  const bool is_cpp = language == cpp || language == cuda || language == hip || language == unknown;
  const std::string_view marks = is_cpp ? "<>:, ()+-*/." : "";
  const auto is_allowed = [&](char letter) {
    return !native::first_word({&letter, 1}).empty() ||
           static_cast<unsigned char>(letter) >= 0x80 ||
           marks.find(letter) != std::string_view::npos;
  };
  if (step.entry.empty() || !std::ranges::all_of(step.entry, is_allowed)) {
    node.refuse(in_quotes(step.entry) + " cannot be the name of a function in " +
                name_in(step.code.file));
  } else if (std::ranges::count(step.entry, '<') > std::ranges::count(step.entry, '>')) {
    node.refuse("a < is not closed; put the entry in quotes, as in \"gemm<BM,BN>\"");
  }
}

class SolutionReader {
 public:
  SolutionReader(const Definition& top, const Value& scope) : top_(top), scope_(scope) {}

  SolutionDefinition read() {
    Words keys = step_keys_;
    keys.insert(keys.end(), {"launches", "flags", "include", "libraries", "workspace", "setup",
                             "teardown", "backend", "synchronises", "tile"});
    // The host has taken these, but they are what a misspelt key may have meant.
    keys.insert(keys.end(), {"name", "knobs", "constraints", "tolerance"});
    top_.allow_only(keys);

    solution_.name = scope_["name"].text();
    solution_.workload = scope_["workload"].text();
    options_ = native::read_build_options(top_, scope_["folder"].text());
    if (top_["workspace"]) solution_.workspace_bytes = read_bytes(top_["workspace"]);
    const std::string synchronises = lower(top_["synchronises"].text("false"));
    solution_.synchronises = synchronises == "true";
    if (synchronises != "true" && synchronises != "false")
      top_["synchronises"].refuse("expected true or false");
    if (top_["tile"]) read_tile(top_["tile"]);

    if (top_["setup"]) solution_.setup = read_untimed(top_["setup"]);
    if (top_["setup"] && solution_.setup->takes("state"))
      top_["setup"].refuse("it returns `state`, so it cannot take `state` as an argument");
    read_launches();
    if (top_["teardown"]) read_teardown(top_["teardown"]);
    choose_backend();
    if (!solution_.launches.empty()) refuse_unused_keys();
    return solution_;
  }

 private:
  void read_launches() {
    const Definition list = top_["launches"];
    if (!list) return solution_.launches.push_back(read_step(top_, top_["entry"]));
    for (const char* key : {"entry", "args", "grid", "block", "shared_memory"}) {
      if (top_[key]) top_[key].refuse("there are `launches`, so put it into each launch");
    }
    for (const Definition& launch : list.items()) {
      launch.allow_only(step_keys_);
      if (launch.is_map()) solution_.launches.push_back(read_step(launch, launch["entry"]));
    }
    if (list.items().empty()) list.refuse("expected at least one launch");
  }

  /// A function's name, or the keys of a launch.
  Step read_untimed(const Definition& node) const {
    if (node.is_map()) node.allow_only(step_keys_);
    return read_step(node, node.is_map() ? node["entry"] : node);
  }

  void read_teardown(const Definition& node) {
    solution_.teardown = read_untimed(node);
    const auto takes_state = [](const Step& step) { return step.takes("state"); };
    if (solution_.setup && !node.is_map() && std::ranges::any_of(solution_.launches, takes_state))
      solution_.teardown->args.push_back({Arg::Kind::state, "state", "state"});
  }

  Step read_step(const Definition& node, const Definition& entry) const {
    Step step;
    step.code = read_code(node["source"] || node["library"] ? node : top_);
    const bool has_main = is_shader(step.code.language) && step.code.language != Language::wgsl;
    step.entry = trim(entry.text(has_main ? "main" : ""));
    if (!entry && !has_main) node.refuse("`entry` is missing; name the function to call");
    read_shape(node, step);
    if (entry) check_entry(entry, step);
    for (const Definition& item : node["args"].items())
      check_arg(item, step.args.emplace_back(read_arg(item)), step);
    return step;
  }

  native::UserCode read_code(const Definition& node) const {
    if (const Definition library = node["library"]) {
      if (node["source"])
        library.refuse("give `library` or `source`, not both; to link a source, use `libraries`");
      return {native::read_path(library, options_.folder), Language::prebuilt, options_};
    }
    if (!node["source"]) {
      top_.refuse("`source` is missing; name the file with the code, or a prebuilt `library`");
      return {};
    }
    const std::string file = native::read_source_path(node["source"], options_.folder);
    if (native::language_of(file) == Language::unknown) {
      node["source"].refuse(
          "its name must end in .cu, .hip, .cl, .wgsl, .comp, .glsl, .hlsl, .spv, .py, .c or .cpp; "
          "for a .so, use `library`");
    }
    return {file, native::language_of(file), options_};
  }

  /// An entry with a grid or a block is a kernel; one with neither is a host function.
  void read_shape(const Definition& node, Step& step) const {
    step.grid = read_sizes(node["grid"], 1, 3);
    step.block = read_sizes(node["block"], 1, 3);
    if (node["shared_memory"]) step.shared_bytes = read_bytes(node["shared_memory"]);

    const Language language = step.code.language;
    if (language == Language::unknown) return;
    const bool has_both = language == Language::cuda || language == Language::hip;
    step.is_kernel =
        has_both ? node["grid"] || node["block"] || declares_kernel(step.code.file, step.entry)
                 : kernel_language(language) != nullptr;
    for (const char* key : {"grid", "block"}) {
      if (!step.is_kernel || node[key]) continue;
      node.refuse(fmt::format(
          "`{}` is missing; a kernel needs `grid`, in blocks, and `block`, in threads{}", key,
          has_both ? " (a host function has neither)" : ""));
    }
    for (const char* key : {"grid", "block", "shared_memory"}) {
      if (!step.is_kernel && node[key])
        node[key].refuse("only a kernel has this key, as a host function is called once");
    }
  }

  Arg read_arg(const Definition& item) const {
    const std::string written(trim(item.text()));
    const size_t colon = written.find(':');
    if (colon != std::string::npos && lower(trim(written.substr(0, colon))) == "local") {
      const std::string bytes = native::without_byte_units(written.substr(colon + 1));
      return {Arg::Kind::local_memory, written, check_size(item, bytes, 1)};
    }
    Arg arg = native::read_arg(item, scope_);
    if (arg.is_scalar()) return arg;
    if (arg.text == "stream") arg.kind = Arg::Kind::stream;
    if (arg.text == "workspace" && top_["workspace"]) arg.kind = Arg::Kind::workspace;
    if (arg.text == "state" && top_["setup"]) arg.kind = Arg::Kind::state;
    return arg;
  }

  void check_arg(const Definition& item, const Arg& arg, const Step& step) const {
    if (arg.is_scalar()) {
      if (dtype_bytes(arg.dtype) == 2 && !step.is_kernel)
        item.refuse("a host function takes no " + dtype_name(arg.dtype) + "; pass it f32");
    } else if (arg.kind == Arg::Kind::tensor) {
      Words tensors;
      for (const Value& name : scope_["tensors"].list()) tensors.push_back(name.text());
      if (scope_.has("tensors") && !arg.is_optional && !arg.text.empty() &&
          !contains(tensors, arg.text)) {
        item.refuse(no_such_tensor(arg.text, tensors));
      }
    } else if (arg.kind == Arg::Kind::local_memory) {
      if (step.code.language != Language::opencl)
        item.refuse("only an OpenCL kernel has __local arguments");
    } else if (arg.kind != Arg::Kind::workspace && step.is_kernel) {
      item.refuse("only a host function takes `" + arg.text + "`; a kernel does not");
    } else if (arg.kind == Arg::Kind::state && solution_.setup && solution_.setup->is_kernel) {
      item.refuse("`setup` is a kernel, so it returns no `state`; use `workspace`");
    }
  }

  std::string check_size(const Definition& node, const std::string& text, int64_t least) const {
    node.attempt([&] {
      const Value known = native::check_expression(text, scope_);
      if (known.is_null() || (known.is_integer() && known.integer() >= least)) return;
      throw Invalid(fmt::format("expected a whole number of {} or more", least));
    });
    return text;
  }

  std::string read_bytes(const Definition& node) const {
    return check_size(node, native::without_byte_units(node.text("0")), 0);
  }

  Words read_sizes(const Definition& node, size_t fewest, size_t most) const {
    Words sizes;
    for (const Definition& item : node.items()) {
      const std::string text = item.text("1");
      if (std::ranges::count(text, '(') > std::ranges::count(text, ')')) {
        item.refuse("a ( is not closed; put the expression in quotes, or YAML splits it at commas");
        return sizes;
      }
      sizes.push_back(check_size(item, text, 1));
    }
    if (node && (sizes.size() < fewest || sizes.size() > most)) {
      node.refuse(fewest == most ? fmt::format("expected {} sizes", most)
                                 : fmt::format("expected {} to {} sizes", fewest, most));
    }
    return sizes;
  }

  void read_tile(const Definition& node) {
    node.allow_only({"size", "extent", "split_k", "batch"});
    if (node.is_map() && !node["size"]) node.refuse("`size` is missing; write it as in [BM, BN]");
    solution_.tile = {
        .size = read_sizes(node["size"], 2, 2),
        .extent = node["extent"] ? read_sizes(node["extent"], 2, 2) : Words{"m", "n"},
        .split_k = check_size(node["split_k"], node["split_k"].text("1"), 1),
        .batch = node["batch"] ? check_size(node["batch"], node["batch"].text("1"), 1) : ""};
    try {
      if (!node["extent"]) native::check_expression("m * n", scope_);
    } catch (const Invalid&) {
      node.refuse("the workload has no m and n; say in `extent` which two sizes are tiled");
    }
  }

  /// CUDA and HIP, which have host functions too, are named as their backends are.
  void choose_backend() {
    Words targets;
    if (const Definition node = top_["backend"]) {
      if (const std::string name = lower(node.text()); contains({"cpu", "cuda", "hip"}, name)) {
        targets.push_back(solution_.backend = name);
      } else {
        node.refuse("expected cpu, cuda or hip, which is where a host function's tensors are");
      }
    }
    bool has_host_function = false;
    for (const Step* step : solution_.steps()) {
      if (const char* language = kernel_language(step->code.language)) add_once(targets, language);
      has_host_function |= !step->is_kernel && step->code.language != Language::unknown;
    }
    if (targets.empty()) targets.emplace_back("cpu");
    if (has_host_function) solution_.backend = targets[0];
    if (has_host_function && !contains({"cpu", "cuda", "hip"}, targets[0]))
      targets.emplace_back("host code");
    if (targets.size() > 1)
      top_.refuse("a solution runs on one device, but this one mixes " + join(targets, " and "));
  }

  void refuse_unused_keys() const {
    bool is_linked = false;
    bool is_compiled = false;
    for (const Step* step : solution_.steps()) {
      if (step->code.language == Language::prebuilt) continue;
      is_linked |= !step->is_kernel;
      is_compiled |=
          step->code.language != Language::wgsl && step->code.language != Language::spirv;
    }
    if (!is_linked && !options_.libraries.empty())
      top_["libraries"].refuse("only a host function's source is linked; remove this key");
    for (const char* key : {"include", "flags"}) {
      if (!is_compiled && !top_[key].items().empty())
        top_[key].refuse("it has no effect on WGSL, SPIR-V or a prebuilt library; remove this key");
    }
  }

  const Words step_keys_{"source", "library", "entry", "args", "grid", "block", "shared_memory"};
  const Definition& top_;
  const Value& scope_;
  native::BuildOptions options_;
  SolutionDefinition solution_;
};

}  // namespace

bool Step::takes(std::string_view name) const {
  return std::ranges::any_of(args, [&](const Arg& arg) {
    return !arg.is_scalar() && arg.kind != Arg::Kind::local_memory && arg.text == name;
  });
}

std::vector<const Step*> SolutionDefinition::steps() const {
  std::vector<const Step*> all;
  all.reserve(launches.size() + 2);
  for (const Step& step : launches) all.push_back(&step);
  if (setup) all.push_back(&*setup);
  if (teardown) all.push_back(&*teardown);
  return all;
}

SolutionDefinition read_solution(const Definition& definition, const Value& scope) {
  return SolutionReader(definition, scope).read();
}

const char* kernel_language(Language language) {
  switch (language) {
    case Language::cuda: return "cuda";
    case Language::hip: return "hip";
    case Language::opencl: return "opencl";
    case Language::wgsl: return "wgsl";
    case Language::glsl: return "glsl";
    case Language::hlsl: return "hlsl";
    case Language::spirv: return "spirv";
    default: return nullptr;
  }
}

bool is_shader(Language language) {
  using enum Language;
  return language == wgsl || language == glsl || language == hlsl || language == spirv;
}

std::string no_such_tensor(const std::string& name, const Words& tensors) {
  if (name == "workspace") return "to pass `workspace`, give its bytes in the key `workspace`";
  if (name == "state") return "`state` is what `setup` returns, and there is no `setup`";
  return fmt::format("{}. A scalar is written \"i32:{}\", and a tensor that may be absent \"{}?\"",
                     unknown_name("tensor", name, tensors), name, name);
}

}  // namespace assay::own
