#include "device_kernel.hpp"

#include <chrono>

#include "native_code/includes.hpp"

namespace assay::own {
namespace {

/// A parameter's kind is 'p' for a pointer, and else 'f', 'i' or '?' (a class) with its bytes.
constexpr std::string_view signature_traits = R"(
namespace assay_check {
template <class assay_t> struct kind { static constexpr int is = '?' * 256 + sizeof(assay_t); };
template <class assay_t> struct kind<assay_t*> { static constexpr int is = 'p' * 256 + 8; };
#define ASSAY_KIND(type, letter) \
  template <> struct kind<type> { static constexpr int is = letter * 256 + sizeof(type); };
ASSAY_KIND(float, 'f') ASSAY_KIND(double, 'f') ASSAY_KIND(int, 'i') ASSAY_KIND(unsigned, 'i')
ASSAY_KIND(long, 'i') ASSAY_KIND(unsigned long, 'i') ASSAY_KIND(long long, 'i')
ASSAY_KIND(unsigned long long, 'i') ASSAY_KIND(short, 'i') ASSAY_KIND(unsigned short, 'i')
template <class... assay_each> struct parameters {
  static constexpr int assay_count = sizeof...(assay_each);
  __host__ __device__ static constexpr bool assay_fits(int assay_at, int assay_letter, int assay_bytes) {
    const int assay_kinds[] = {kind<assay_each>::is..., 0};
    return assay_at >= assay_count || assay_kinds[assay_at] == assay_letter * 256 + assay_bytes ||
           assay_kinds[assay_at] == '?' * 256 + assay_bytes;
  }
};
template <class... assay_each> __host__ __device__ parameters<assay_each...> assay_of(void (*)(assay_each...));
}
)";

bool is_real(assay_dtype dtype) { return dtype_name(dtype).find('f') != std::string::npos; }

/// CUDA and HIP copy arguments as bytes, so the compiler is asked whether they fit.
std::string signature_checks(const std::string& entry, const std::vector<Arg>& args) {
  std::string text = fmt::format(
      "#line 1 \"{0}\"{1}typedef decltype(assay_check::assay_of(&{2})) assay_entry;\n"
      "static_assert(assay_entry::assay_count == {3}, \"`args` has {4}, and {2} takes another "
      "number\");\n",
      native::our_lines, signature_traits, entry, args.size(), counted(args.size(), "argument"));
  for (size_t at = 0; at < args.size(); ++at) {
    const Arg& arg = args[at];
    const char letter = !arg.is_scalar() ? 'p' : is_real(arg.dtype) ? 'f' : 'i';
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
    return arg.dtype == declared || (!is_real(arg.dtype) && !is_real(declared) &&
                                     dtype_bytes(arg.dtype) == dtype_bytes(declared));
  }
  return tensor == nullptr || tensor->dtype == declared || !is_real(declared);
}

void check_parameters(const Candidate& candidate, const Step& step, const Value& parameters) {
  if (parameters.is_null()) return;
  std::vector<Arg> args = step.args;
  if (step.file.ends_with(".wgsl")) {
    std::ranges::stable_partition(args, [](const Arg& arg) { return !arg.is_scalar(); });
  }
  Words given;
  Words declared;
  for (const Arg& arg : args) given.push_back(arg.written);
  for (const Value& parameter : parameters.list()) declared.push_back(parameter["name"].text());
  const std::string entry = candidate.entry_of(step);
  if (given.size() != declared.size()) {
    throw Invalid(fmt::format("{} takes {} ({}), and `args` has {} ({})", entry,
                              counted(declared.size(), "argument"), join(declared), given.size(),
                              join(given)));
  }
  for (size_t at = 0; at < args.size(); ++at) {
    const Tensor* tensor = args[at].is_scalar() ? nullptr : candidate.job().find(args[at].text);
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
    const uint64_t bits = candidate.bits_of(arg);
    switch (dtype_bytes(arg.dtype)) {
      case 1: return static_cast<uint8_t>(bits);
      case 2: return static_cast<uint16_t>(bits);
      case 4: return static_cast<uint32_t>(bits);
      default: return bits;
    }
  }
  const Candidate::Part part = candidate.part_of(arg);
  if (part.buffer != nullptr) return {part.buffer, part.bytes, part.offset_bytes};
  constexpr uint64_t spare_bytes = 16;  // WGSL has no null.
  if (step.file.ends_with(".wgsl")) return {candidate.job().workspace(spare_bytes), spare_bytes};
  return uint64_t{0};
}

Extent extent_of(const Candidate& candidate, const char* key, Words sizes) {
  sizes.resize(3, "1");
  return {candidate.size(key, sizes[0]), candidate.size(key, sizes[1]),
          candidate.size(key, sizes[2])};
}

/// The backend's compiler runs in the working folder, so each -I is made absolute.
Words flags_of(const native::BuildOptions& options, const Step& step) {
  Words folders = options.include;
  for (const std::string& folder : native::values_of(options.flags, "-I")) {
    folders.push_back(native::path_from(options.folder, folder));
  }
  Words flags;
  for (const std::string& folder : folders) {
    // OpenCL takes all its flags as one text.
    const bool is_quoted = step.file.ends_with(".cl") && folder.find(' ') != std::string::npos;
    flags.push_back(is_quoted ? "-I \"" + folder + "\"" : "-I" + folder);
  }
  for (size_t at = 0; at < options.flags.size(); ++at) {
    if (!options.flags[at].starts_with("-I")) flags.push_back(options.flags[at]);
    if (options.flags[at] == "-I") ++at;
  }
  return flags;
}

native::Includes includes_of(native::BuildOptions options, const Step& step) {
  // PoCL also searches the working folder, and so does any compiler for a flag's relative path.
  options.include.emplace_back(".");
  for (const char* flag : {"-isystem", "--include-path"}) {
    for (const std::string& folder : native::values_of(options.flags, flag)) {
      options.include.push_back(folder);
    }
  }
  return {step.file, options};
}

}  // namespace

std::unique_ptr<Launch> compile_kernel(const Candidate& candidate, const Step& step) {
  std::vector<Argument> arguments;
  arguments.reserve(step.args.size());
  for (const Arg& arg : step.args) arguments.push_back(argument_of(candidate, step, arg));
  const Extent grid = extent_of(candidate, "grid", step.grid);
  const Extent block = extent_of(candidate, "block", step.block);
  const uint64_t shared_bytes = candidate.size("shared_memory", step.shared_bytes, 0);

  Source source{step.language, step.file, "", candidate.entry_of(step), candidate.macros_of(step)};
  const Words flags = flags_of(candidate.recipe().options, step);
  std::optional<native::Includes> includes;
  if (step.file.ends_with(".wgsl")) {
    source.text = native::read_file(step.file);
    if (source.text.starts_with("\xef\xbb\xbf")) source.text.erase(0, 3);
  } else {
    includes = includes_of(candidate.recipe().options, step);
    for (const std::string& flag : flags) source.flags.push_back(flag.c_str());
    source.file = native::name_of(step.file);
    source.text = native::include_line(step.file);
    if (!step.file.ends_with(".cl")) source.text += signature_checks(source.entry, step.args);
    if (const auto& digest = includes->digest()) {
      source.defines.set(ASSAY_INCLUDES_STAMP, "_" + *digest);
    } else {
      // A driver's own cache may look at this text alone.
      const auto now = std::chrono::system_clock::now().time_since_epoch();
      source.text += fmt::format("typedef int assay_at_{};\n", now.count());
    }
  }

  auto launch = std::make_unique<Launch>(candidate.job(), std::move(source), grid, block,
                                         std::move(arguments), shared_bytes);
  if (includes) includes->confirm();
  check_parameters(candidate, step, launch->parameters());
  return launch;
}

}  // namespace assay::own
