// A tuning problem in the T1 format of Kernel Tuner and KTT, as a workload and a kernel of a suite.
#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <assay/text.hpp>

#include "common/files.hpp"
#include "common/importer.hpp"
#include "common/json.hpp"
#include "python_expression.hpp"

namespace assay::t1 {
namespace {

using Json = nlohmann::json;

/// As one value of YAML.
std::string yaml_scalar(const std::string& text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 || letter == '_' || letter == '.';
  };
  const bool needs_no_quotes =
      !text.empty() && std::ranges::all_of(text, is_plain) && lower(text) != "null";
  return needs_no_quotes ? text : json_text(text);
}

std::string yaml_list(Words items) {
  for (std::string& item : items) item = yaml_scalar(item);
  return "[" + join(items) + "]";
}

/// The format has numbers in some places where it also has expressions.
std::string source_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// With a prefix, as a bundled workload may have the kernel's name.
std::string workload_name(std::string entry) {
  std::ranges::replace_if(
      entry, [](uint8_t letter) { return std::isalnum(letter) == 0; }, '_');
  return "t1_" + entry;
}

class Converter {
 public:
  Converter(const Json& file, std::string folder)
      : file_(file),
        kernel_(file.at("KernelSpecification")),
        language_(kernel_.at("Language")),
        folder_(std::move(folder)) {}

  Imported convert() {
    if (language_ != "CUDA" && language_ != "HIP" && language_ != "OpenCL")
      throw Unsupported("its Language is " + in_quotes(language_));
    const std::string entry = kernel_.at("KernelName");
    std::string space = knobs();  // Every expression may name them.
    space += constraints();
    const std::string launch = launch_keys();
    for (const Json& argument : kernel_.value("Arguments", Json::array())) add_argument(argument);
    note_the_rest();
    return {fmt::format(R"(backends: {0}
workloads:
  - name: {8}
    tensors:{1}
benchmarks:
  - workload: {8}
    solutions:
      - name: kernel
        folder: {2}
        source: {3}
        entry: {4}
        args: {5}
{6}{7})",
                        lower(language_), tensors_.empty() ? " {}" : tensors_, yaml_scalar(folder_),
                        yaml_scalar(source()), yaml_scalar(entry), yaml_list(args_), launch, space,
                        workload_name(entry)),
            notes_};
  }

 private:
  /// These two name the part, `what`, in the reason that they throw.
  std::string expression(const Json& python, const std::string& what) const {
    return explained(translate_python, python, what);
  }
  Value evaluate(const Json& python, const std::string& what) const {
    return explained(evaluate_python, python, what);
  }
  template <class Answer>
  Answer explained(Answer (*function)(const std::string&, const Value&), const Json& python,
                   const std::string& what) const {
    try {
      return function(source_of(python), lists_);
    } catch (const Unsupported& reason) {
      throw Unsupported(
          fmt::format("{} is {}, and {}", what, in_quotes(source_of(python)), reason.what()));
    }
  }

  Value::List evaluate_list(const Json& python, const std::string& what) const {
    const Value found = evaluate(python, what);
    return found.type() == ASSAY_VALUE_LIST ? found.list() : Value::List{found};
  }

  /// The default comes first, as a search starts there.
  Value::List values_of(const Json& parameter, const std::string& name) const {
    Value::List values;
    std::set<std::string> seen;
    for (const Value& each : evaluate_list(parameter.at("Values"), name)) {
      if (each.type() == ASSAY_VALUE_LIST) throw Unsupported("a value of " + name + " is a list");
      if (seen.insert(json_text(each)).second) values.push_back(each);
    }
    if (values.empty()) throw Unsupported(name + " has no value");
    const std::string usual = parameter.value("Default", Json()).dump();
    std::stable_partition(values.begin(), values.end(),
                          [&](const Value& each) { return json_text(each) == usual; });
    return values;
  }

  std::string knobs() {
    std::string text;
    for (const Json& parameter : file_.at("ConfigurationSpace").at("TuningParameters")) {
      const std::string name = parameter.at("Name");
      lists_.set(name, values_of(parameter, name));
      Words values;
      for (const Value& each : lists_[name].list())
        values.push_back(each.is_text() ? each.text() : json_text(each));
      text += fmt::format("          {}: {}\n", yaml_scalar(name), yaml_list(values));
    }
    if (kernel_.contains("ProblemSize"))
      lists_.set("ProblemSize", evaluate_list(kernel_["ProblemSize"], "ProblemSize"));
    return text.empty() ? "" : "        knobs:\n" + text;
  }

  std::string constraints() {
    std::string text;
    for (const Json& condition : file_["ConfigurationSpace"].value("Conditions", Json::array())) {
      try {
        const std::string holds = expression(condition.at("Expression"), "a condition");
        text += "          - " + yaml_scalar(holds) + "\n";
      } catch (const Unsupported& reason) {
        notes_.push_back(std::string("left out: ") + reason.what());
      }
    }
    return text.empty() ? "" : "        constraints:\n" + text;
  }

  /// Kernel Tuner divides the ProblemSize, and does not read the GlobalSize.
  std::string blocks_along(size_t axis, const std::string& threads) const {
    const std::string name(1, "XYZ"[axis]);
    const Value::List& sizes = lists_["ProblemSize"].list();
    if (!sizes.empty() && (kernel_.contains("GridDivX") || kernel_.contains("GridDivY") ||
                           kernel_.contains("GridDivZ"))) {
      if (axis >= sizes.size()) return "1";
      Words factors;
      for (const Json& each : kernel_.value("GridDiv" + name, Json::array()))
        factors.push_back("(" + source_of(each) + ")");
      const std::string divisor =
          factors.empty() ? threads : expression(join(factors, "*"), "GridDiv" + name);
      const std::string size = sizes[axis].is_text() ? sizes[axis].text() : json_text(sizes[axis]);
      return fmt::format("ceil_div({}, {})", expression(size, "ProblemSize"), divisor);
    }
    const std::string size =
        expression(kernel_.at("GlobalSize").value(name, Json(1)), "GlobalSize");
    const bool counts_threads = kernel_.value("GlobalSizeType", language_) == "OpenCL";
    return counts_threads ? fmt::format("ceil_div({}, {})", size, threads) : size;
  }

  std::string launch_keys() const {
    Words block;
    Words grid;
    for (const char* name : {"X", "Y", "Z"}) {
      block.push_back(expression(kernel_.at("LocalSize").value(name, Json(1)), "LocalSize"));
      grid.push_back(blocks_along(grid.size(), block.back()));
    }
    // Kernels test this macro before they give their knobs defaults.
    Words flags = kernel_.value("CompilerOptions", Words());
    flags.emplace_back("-Dkernel_tuner=1");
    std::string keys = fmt::format("        grid: {}\n        block: {}\n        flags: {}\n",
                                   yaml_list(grid), yaml_list(block), yaml_list(flags));
    if (const Json bytes = kernel_.value("SharedMemory", Json(0)); !bytes.is_null() && bytes != 0)
      keys += "        shared_memory: " + yaml_scalar(expression(bytes, "SharedMemory")) + "\n";
    return keys;
  }

  void add_argument(const Json& argument) {
    static const std::map<std::string, std::string> types{
        {"float", "f32"}, {"double", "f64"}, {"half", "f16"},   {"int32", "i32"},
        {"int64", "i64"}, {"uint8", "u8"},   {"uint32", "u32"}, {"uint64", "u64"}};
    const std::string name = argument.value("Name", fmt::format("argument{}", args_.size()));
    const std::string memory = argument.at("MemoryType");
    const auto type = types.find(argument.at("Type"));
    if (type == types.end() || (memory != "Scalar" && memory != "Vector")) {
      throw Unsupported(fmt::format("the argument {} is a {} of {}", in_quotes(name), memory,
                                    source_of(argument["Type"])));
    }
    if (memory == "Vector") return add_tensor(argument, name, type->second);
    const Json& value = argument.at("FillValue");
    args_.push_back(
        type->second + ":" +
        (value.is_number() ? number_text(value.get<double>()) : expression(value, name)));
  }

  void add_tensor(const Json& argument, const std::string& name, const std::string& type) {
    const std::string access = argument.value("AccessType", "ReadWrite");
    const char* role = access == "ReadOnly" ? "in" : access == "WriteOnly" ? "out" : "in_out";
    const Value size = evaluate(argument.at("Size"), "the Size of " + name);
    if (!size.is_integer()) throw Unsupported("the Size of " + name + " is not one integer");
    std::string fill;
    const std::string fill_type = argument.value("FillType", "Random");
    if (fill_type == "Constant" && access != "WriteOnly") {
      fill = fmt::format(", fill: {{constant: {}}}", argument.value("FillValue", 0.0));
    } else if (fill_type != "Constant" && fill_type != "Random") {
      notes_.push_back(fmt::format("{} is random, in place of its {} fill", name, fill_type));
    }
    if (argument.value("MemType", "") == "Constant") {
      notes_.push_back(name +
                       " is passed as a pointer, and not copied to constant memory; a kernel "
                       "that reads it there reads zeros");
    }
    tensors_ += fmt::format("\n      {}: {{role: {}, dtype: {}, shape: [{}]{}}}", yaml_scalar(name),
                            role, type, json_text(size), fill);
    args_.push_back(name);
  }

  /// Kernel Tuner also looks in the folder above.
  std::string source() {
    std::string file = kernel_.at("KernelFile");
    for (const std::string& path : {file, "../" + file}) {
      if (is_file(path_from(folder_, path))) return path;
    }
    notes_.push_back(fmt::format("{} is not in {}; put it there", file, folder_));
    return file;
  }

  void note_the_rest() {
    notes_.emplace_back(
        "the workload has no `reference`, so answers are not checked until you add one");
    const auto note = [&](const Json& within, const char* key, const char* instead) {
      if (within.contains(key)) notes_.push_back(fmt::format("left out: {}; {}", key, instead));
    };
    note(file_, "Search", "`assay tune --search` chooses the order");
    note(file_, "Budget", "give it to `assay tune --budget`");
    note(kernel_, "Device", "choose one with --device");
    note(kernel_, "ReferenceArguments", "write a `reference` in their place");
    note(kernel_, "SimulationInput", "give that file to `assay tune --replay`");
  }

  const Json& file_;
  const Json& kernel_;
  std::string language_;
  std::string folder_;
  Value lists_;
  std::string tensors_;
  Words args_;
  Words notes_;
};

Imported import_t1(const std::string& path) {
  constexpr uint64_t most_bytes = 1U << 24U;
  const std::string text = read_file(path, most_bytes);
  if (text.find('\0') != std::string::npos) throw Unsupported("it is not UTF-8 text");
  if (text.find("\"ConfigurationSpace\"") == std::string::npos)
    throw Unsupported("it has no ConfigurationSpace");
  try {
    const Json file = Json::parse(text);
    return Converter(file, folder_of(path)).convert();
  } catch (const Json::exception& fault) {
    const std::string what = fault.what();  // It starts with the library's own code for it.
    throw Invalid("it is not a whole T1 file: " + what.substr(what.find(']') + 2));
  } catch (const Unsupported& reason) {
    return {.notes = {std::string("the kernel cannot be expressed, as ") + reason.what()}};
  }
}

}  // namespace
}  // namespace assay::t1

ASSAY_PLUGIN(plugin) {
  assay::add_importer<assay::t1::import_t1>(plugin, "t1", "a T1 file of Kernel Tuner or KTT");
}
