#include "compiler.hpp"

#include <algorithm>
#include <memory>

#include <fmt/core.h>
#include <sys/stat.h>

#include <assay/host.hpp>

#include "common/library_paths.hpp"
#include "common/unicode.hpp"
#include "common/words.hpp"
#include "defines/defines.hpp"

namespace assay::gpu {
namespace {

bool has_flag(const assay_source& source, const std::vector<std::string>& starts) {
  return std::ranges::any_of(listed(source.flags), [&](std::string_view flag) {
    return std::ranges::any_of(starts, [&](const auto& start) { return flag.starts_with(start); });
  });
}

/// Whether the code may depend on a file that is not the compiler's own, and that no key names.
bool reads_other_files(const assay_source& source) {
  if (copy_of(source.defines).has(ASSAY_INCLUDES_STAMP)) return false;
  if (has_flag(source, {"-I", "-i", "--include", "--pre-include", "@"})) return true;
  const std::string_view text = source.text;
  for (size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
    constexpr std::string_view directive = "include";
    const std::string_view line = trim(text.substr(at + 1, text.find('\n', at) - at - 1));
    if (!line.starts_with(directive)) continue;
    const std::string_view file = trim(line.substr(directive.size()));
    if (!file.starts_with('<') || file.starts_with("</") || file.starts_with("<.")) return true;
  }
  return false;
}

std::string text_with_defines(const assay_source& source) {
  return define_lines(copy_of(source.defines))
      .append("#line 1\n")
      .append(without_byte_order_mark(source.text));
}

/// The compilers count the zero byte that ends a text.
std::string without_ending(std::string text) {
  text.erase(text.find_last_not_of(std::string_view("\0\n ", 3)) + 1);
  return text;
}

}  // namespace

std::string compiler_version(const Library& library, const std::string& prefix) {
  int major = 0;
  int minor = 0;
  library.require<int (*)(int*, int*)>((prefix + "Version").c_str())(&major, &minor);
  return fmt::format("{}.{}", major, minor);
}

Compiler::Compiler(Library library, Dialect dialect)
    : library_(std::move(library)), dialect_(std::move(dialect)) {
  // The stated version leaves out patches, and hiprtc's never changes: the file tells them apart.
  const std::string file =
      file_holding(library_.require<void*>((dialect_.name + "Version").c_str()));
  struct stat status {};
  stat(file.c_str(), &status);
  identity_ =
      fmt::format("{} {} {} {} {}", dialect_.name, compiler_version(library_, dialect_.name), file,
                  status.st_size, status.st_mtime);
}

Binary Compiler::build(const assay_source& source, const std::string& target) const {
  const std::string text = text_with_defines(source);
  const std::vector<std::string> flags = flags_for(source, target);
  std::string key = fmt::format("{}\n{}\n{}\n", identity_, source.file, source.entry);
  for (const std::string& flag : flags) key += flag + "\n";
  key += "\n" + text;

  const auto compile = [&] {
    const Binary binary = run(source, text, flags).binary;
    return binary.symbol + '\0' + binary.code;
  };
  const std::string packed = reads_other_files(source) ? compile() : cached(key, compile);
  const size_t end = packed.find('\0');
  return {packed.substr(0, end), packed.substr(end + 1)};
}

Compilation Compiler::build_for_report(const assay_source& source,
                                       const std::string& target) const {
  std::vector<std::string> flags = flags_for(source, target);
  flags.insert(flags.end(), dialect_.report_flags.begin(), dialect_.report_flags.end());
  return run(source, text_with_defines(source), flags);
}

std::vector<std::string> Compiler::flags_for(const assay_source& source,
                                             const std::string& target) const {
  std::vector<std::string> flags = dialect_.flags;
  if (!has_flag(source, dialect_.target_flags)) {
    const auto nearest = dialect_.nearest;
    flags.push_back(dialect_.target_flags.front() + "=" +
                    (nearest != nullptr ? nearest(library_, target) : target));
  }
  for (const char* flag : listed(source.flags)) flags.emplace_back(flag);
  return flags;
}

Compilation Compiler::run(const assay_source& source, const std::string& text,
                          const std::vector<std::string>& flags) const {
  log(ASSAY_LOG_VERBOSE,
      fmt::format("compiling {} of {} with {}", source.entry, source.file, dialect_.name));
  const char** no_headers = nullptr;
  void* program = nullptr;
  check(call("CreateProgram", &program, text.c_str(), source.file, 0, no_headers, no_headers));
  const auto destroy = [this](void* done) { call("DestroyProgram", &done); };
  const std::unique_ptr<void, decltype(destroy)> owner(program, destroy);

  // Asking for the name instantiates a template, and finds a C++ function's mangled name.
  check(call("AddNameExpression", program, source.entry));
  std::vector<const char*> options;
  options.reserve(flags.size());
  for (const std::string& flag : flags) options.push_back(flag.c_str());
  const int result =
      call("CompileProgram", program, static_cast<int>(options.size()), options.data());
  const std::string messages = without_ending(fetch(program, "ProgramLog"));
  if (result != 0) {
    throw Failed(fmt::format("{} cannot compile {} of {}:\n{}", dialect_.name, source.entry,
                             source.file, messages));
  }

  const char* symbol = nullptr;
  check(call("GetLoweredName", program, source.entry, &symbol));
  for (const std::string& output : dialect_.outputs) {
    const std::string code = fetch(program, output);
    if (code.empty()) continue;
    return {{symbol, code},
            messages,
            dialect_.listing.empty() ? "" : without_ending(fetch(program, dialect_.listing))};
  }
  throw Failed(fmt::format("{} made no code of {}; check its flags", dialect_.name, source.file));
}

std::string Compiler::fetch(void* program, const std::string& what) const {
  size_t bytes = 0;
  check(call("Get" + what + "Size", program, &bytes));
  std::string content(bytes, '\0');
  if (bytes > 0) check(call("Get" + what, program, content.data()));
  return content;
}

template <class... Arguments>
int Compiler::call(const std::string& name, Arguments... arguments) const {
  return library_.require<int (*)(Arguments...)>((dialect_.name + name).c_str())(arguments...);
}

void Compiler::check(int result) const {
  if (result == 0) return;
  const std::string explain = dialect_.name + "GetErrorString";
  throw Failed(library_.require<const char* (*)(int)>(explain.c_str())(result));
}

}  // namespace assay::gpu
