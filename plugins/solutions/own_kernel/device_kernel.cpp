#include "device_kernel.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <assay/host.hpp>

#include "common/files.hpp"
#include "common/hash.hpp"
#include "common/unicode.hpp"
#include "native_code/include_scan.hpp"
#include "native_code/source_text.hpp"
#include "redefined_knobs.hpp"

namespace assay::own {
namespace {

/// A parameter's kind is 'p' for a pointer, and else 'f', 'i' or '?' (a class) with its bytes.
constexpr std::string_view signature_traits = R"(
namespace assay_check {
template <class assay_t> struct assay_kind { static constexpr int assay_is = '?' * 256 + sizeof(assay_t); };
template <class assay_t> struct assay_kind<assay_t*> { static constexpr int assay_is = 'p' * 256 + 8; };
#define ASSAY_KIND(type, letter) \
  template <> struct assay_kind<type> { static constexpr int assay_is = letter * 256 + sizeof(type); };
ASSAY_KIND(float, 'f') ASSAY_KIND(double, 'f') ASSAY_KIND(int, 'i') ASSAY_KIND(unsigned, 'i')
ASSAY_KIND(long, 'i') ASSAY_KIND(unsigned long, 'i') ASSAY_KIND(long long, 'i')
ASSAY_KIND(unsigned long long, 'i') ASSAY_KIND(short, 'i') ASSAY_KIND(unsigned short, 'i')
template <class... assay_each> struct assay_parameters {
  static constexpr int assay_count = sizeof...(assay_each);
  __host__ __device__ static constexpr bool assay_fits(int assay_at, int assay_letter, int assay_bytes) {
    const int assay_kinds[] = {assay_kind<assay_each>::assay_is..., 0};
    return assay_at >= assay_count || assay_kinds[assay_at] == assay_letter * 256 + assay_bytes ||
           assay_kinds[assay_at] == '?' * 256 + assay_bytes;
  }
};
template <class... assay_each> __host__ __device__ assay_parameters<assay_each...> assay_of(void (*)(assay_each...));
}
)";

using native::is_floating;

/// CUDA and HIP copy arguments as bytes, so the compiler is asked whether they fit.
std::string signature_checks(const std::string& entry, const std::vector<Arg>& args) {
  std::string text = fmt::format(
      "#line 1 \"{0}\"{1}typedef decltype(assay_check::assay_of(&{2})) assay_entry;\n"
      "static_assert(assay_entry::assay_count == {3}, \"`args` has {4}, and {2} takes a different "
      "number\");\n",
      native::generated_file, signature_traits, entry, args.size(),
      counted(args.size(), "argument"));
  for (size_t at = 0; at < args.size(); ++at) {
    const Arg& arg = args[at];
    const char letter = !arg.is_scalar() ? 'p' : is_floating(arg.dtype) ? 'f' : 'i';
    text += fmt::format(
        "static_assert(assay_entry::assay_fits({}, '{}', {}), \"argument {} is {}, and that "
        "parameter of {} has another type\");\n",
        at, letter, arg.is_scalar() ? dtype_bytes(arg.dtype) : 8, at + 1,
        arg.is_scalar() ? dtype_name(arg.dtype) : "a pointer", entry);
  }
  return text;
}

/// Signs may differ. A tensor may be read as integers, as 16-bit types often are.
bool fits(const Arg& arg, const Tensor* tensor, const Value& parameter) {
  if (parameter["buffer"].flag() == arg.is_scalar()) return false;
  if (!parameter.has("dtype")) return true;
  const assay_dtype declared = dtype_named(parameter["dtype"].text());
  if (arg.is_scalar()) {
    return arg.dtype == declared || (!is_floating(arg.dtype) && !is_floating(declared) &&
                                     dtype_bytes(arg.dtype) == dtype_bytes(declared));
  }
  return tensor == nullptr || tensor->dtype == declared || !is_floating(declared);
}

void check_parameters(const Candidate& candidate, const Step& step, const Value& parameters) {
  if (parameters.is_null()) return;
  std::vector<Arg> args = step.args;
  // The backend lists no __local parameter, and checks their places itself.
  const size_t locals =
      std::erase_if(args, [](const Arg& arg) { return arg.kind == Arg::Kind::local_memory; });
  if (is_shader(step.code.language))
    std::stable_partition(args.begin(), args.end(),
                          [](const Arg& arg) { return !arg.is_scalar(); });
  Words given;
  Words declared;
  for (const Arg& arg : args) given.push_back(arg.written);
  for (const Value& parameter : parameters.list()) declared.push_back(parameter["name"].text());
  const std::string entry = candidate.entry_of(step);
  if (given.size() != declared.size()) {
    throw Invalid(fmt::format(
        "{} takes {} ({}){}, and `args` has {} ({})", entry, counted(declared.size(), "argument"),
        join(declared), locals > 0 ? " besides local memory" : "", given.size(), join(given)));
  }
  for (size_t at = 0; at < args.size(); ++at) {
    const Tensor* tensor = args[at].is_scalar() ? nullptr : candidate.job.find(args[at].text);
    const Value& parameter = parameters.list()[at];
    if (fits(args[at], tensor, parameter)) continue;
    const std::string type = parameter["dtype"].otherwise("some type").text();
    throw Invalid(fmt::format(
        "the argument {}{} does not fit the parameter {} of {}, which is {} of {}",
        in_quotes(given[at]),
        tensor != nullptr ? ", a tensor of " + dtype_name(tensor->dtype) + "," : "", declared[at],
        entry, parameter["buffer"].flag() ? "a buffer" : "a scalar", type));
  }
}

Argument argument_of(const Candidate& candidate, const Step& step, const Arg& arg) {
  if (arg.is_scalar()) {
    const uint64_t bits = native::scalar_bits(arg, candidate.names);
    switch (dtype_bytes(arg.dtype)) {
      case 1: return static_cast<uint8_t>(bits);
      case 2: return static_cast<uint16_t>(bits);
      case 4: return static_cast<uint32_t>(bits);
      default: return bits;
    }
  }
  if (arg.kind == Arg::Kind::local_memory)
    return Argument::local(candidate.size("local", arg.text));
  const BufferRange range = candidate.range_of(arg);
  if (range.buffer != nullptr) return {range.buffer, range.bytes, range.offset_bytes};
  constexpr uint64_t spare_bytes = 16;
  if (is_shader(step.code.language)) return {candidate.job.workspace(spare_bytes), spare_bytes};
  return uint64_t{0};
}

Extent extent_of(const Candidate& candidate, const char* key, Words sizes) {
  sizes.resize(3, "1");
  return {candidate.size(key, sizes[0]), candidate.size(key, sizes[1]),
          candidate.size(key, sizes[2])};
}

/// While it lasts the process works in the suite's folder, as the backend's compiler must.
class InFolder {
 public:
  explicit InFolder(const std::string& folder) {
    if (chdir(folder.c_str()) != 0) fail_system("cannot enter " + folder);
  }
  InFolder(const InFolder&) = delete;
  InFolder& operator=(const InFolder&) = delete;
  ~InFolder() {
    if (fchdir(before_.get()) != 0) warn("the worker could not go back to its working folder");
  }

 private:
  Descriptor before_{open(".", O_PATH | O_CLOEXEC)};
};

/// OpenCL takes its flags as one text, and PoCL splits that at spaces even within quotes. So such a
/// folder is opened, and named by its descriptor.
Words flags_of(const native::UserCode& code, std::vector<Descriptor>& opened) {
  const native::BuildOptions& options = code.options;
  const std::string here = path_from(options.folder, "");
  Words flags;
  for (std::string folder : options.include) {
    if (folder.starts_with(here)) folder = "./" + folder.substr(here.size());
    if (code.language == Language::opencl && folder.find_first_of(" \t\"") != std::string::npos) {
      opened.emplace_back(open(folder.c_str(), O_PATH | O_CLOEXEC));
      folder = fmt::format("/proc/self/fd/{}", opened.back().get());
    }
    flags.push_back("-I" + folder);
  }
  flags.insert(flags.end(), options.flags.begin(), options.flags.end());
  return flags;
}

/// As the backends take a binary module: its words in hexadecimal.
std::string spirv_text(const std::string& file) {
  const std::string bytes = read_file(file);
  if (!bytes.starts_with("\x03\x02\x23\x07") || bytes.size() % sizeof(uint32_t) != 0) {
    throw Invalid(name_in(file) +
                  " is not a whole SPIR-V binary; make one with glslc, or dxc -spirv");
  }
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t)) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    text += fmt::format("{:#x},", word);
  }
  return text;
}

/// Makes the backend's cache, and the driver's, miss after a change to an included file.
void add_stamp(Source& source, Language language, const native::IncludeScan& scan) {
  if (scan.has_computed_include || scan.has_unlisted_input) {
    if (is_shader(language)) return;  // With no stamp, nothing is cached.
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    source.text += fmt::format("typedef int assay_at_{};\n", now.count());
    return;
  }
  // The contents alone would recur, and find what was cached if a file changed during a compile.
  std::string state = scan.hash;
  for (const auto& [file, stamp] : scan.stamps) state += stamp;
  source.defines.set(ASSAY_INCLUDES_STAMP, "_" + hash_text(state));
}

}  // namespace

std::unique_ptr<Launch> compile_kernel(const Candidate& candidate, const Step& step) {
  std::vector<Argument> arguments;
  arguments.reserve(step.args.size());
  for (const Arg& arg : step.args) arguments.push_back(argument_of(candidate, step, arg));
  const Extent grid = extent_of(candidate, "grid", step.grid);
  const Extent block = extent_of(candidate, "block", step.block);
  const uint64_t shared_bytes = candidate.size("shared_memory", step.shared_bytes, 0);

  const native::UserCode& code = step.code;
  Source source{kernel_language(code.language), code.file, "", candidate.entry_of(step),
                candidate.macros_of(step)};
  const InFolder in_folder(code.options.folder);
  std::vector<Descriptor> folders;
  const Words flags = flags_of(code, folders);
  native::IncludeScan scan;
  const bool is_preprocessed = code.language != Language::wgsl && code.language != Language::spirv;
  if (is_preprocessed) {
    scan = native::scan_includes(code);
    refuse_redefined_knobs(code.file, source.defines);
  }
  if (code.language == Language::spirv) {
    source.text = spirv_text(code.file);
  } else if (is_shader(code.language)) {
    source.text = without_byte_order_mark(read_file(code.file));
  } else {
    source.file = name_in(code.file);
    // So the compiler looks beside the file for what it includes, and names it in its messages.
    source.text = "#include \"" + code.file + "\"\n";
    if (code.language != Language::opencl) source.text += signature_checks(source.entry, step.args);
  }
  if (is_preprocessed) {
    for (const std::string& flag : flags) source.flags.push_back(flag.c_str());
    add_stamp(source, code.language, scan);
  }

  auto launch = std::make_unique<Launch>(candidate.job, std::move(source), grid, block,
                                         std::move(arguments), shared_bytes);
  scan.require_unchanged();
  check_parameters(candidate, step, launch->parameters());
  return launch;
}

}  // namespace assay::own
