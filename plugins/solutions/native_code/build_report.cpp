#include "build_report.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include <cxxabi.h>

#include "common/code_report.hpp"
#include "common/files.hpp"
#include "occupancy/occupancy.hpp"

namespace assay::native {
namespace {

/// A line such as "FILE:LINE:COLUMN: missed: TEXT".
struct Remark {
  std::string file;
  uint64_t line = 0;
  uint64_t column = 0;
  std::string text;
  std::string pass{};  ///< Clang's flag for it, such as "-Rpass-missed".
};

std::optional<Remark> read_remark(const std::string& line) {
  for (const std::string_view kind : {": missed: ", ": optimized: ", ": remark: "}) {
    const size_t end = line.find(kind);
    if (end == std::string::npos) continue;
    Words place = split(line.substr(0, end), ':');
    if (place.size() < 3) continue;
    Remark remark{"", std::strtoull(place[place.size() - 2].c_str(), nullptr, 10),
                  std::strtoull(place.back().c_str(), nullptr, 10),
                  std::string(trim(line.substr(end + kind.size())))};
    place.resize(place.size() - 2);
    remark.file = join(place, ":");
    if (const size_t flag = remark.text.rfind(" [-Rpass"); flag != std::string::npos) {
      remark.pass = remark.text.substr(flag + 2, remark.text.find('=', flag) - flag - 2);
      remark.text.resize(flag);
    }
    return remark;
  }
  return std::nullopt;
}

std::string reason_in(const std::string& text) {
  constexpr std::string_view lead = "not vectorized: ";
  const size_t at = text.find(lead);
  return at != std::string::npos ? text.substr(at + lead.size()) : text;
}

/// GCC gives its reason after its verdict on a loop, and Clang before. Empty if it gave none.
std::string reason_for(const std::vector<Remark>& remarks, size_t at) {
  const auto is_verdict = [](const Remark& remark) {
    return remark.text.starts_with("couldn't vectorize") ||
           remark.text.starts_with("loop vectorized");
  };
  if (remarks[at].pass.empty()) {
    const bool has_reason = at + 1 < remarks.size() && !is_verdict(remarks[at + 1]);
    return has_reason ? reason_in(remarks[at + 1].text) : "";
  }
  while (at > 0 && remarks[at - 1].pass == "-Rpass-analysis") --at;
  return reason_in(remarks[at].text);
}

void report_loops(const UserCode& code, const std::string& messages) {
  std::vector<Remark> remarks;
  for (const std::string& line : split(messages, '\n')) {
    if (auto remark = read_remark(line)) remarks.push_back(std::move(*remark));
  }
  std::set<std::tuple<std::string, uint64_t, uint64_t, bool>> seen;  // Inlining makes copies.
  for (size_t at = 0; at < remarks.size(); ++at) {
    const auto& [name, line, column, text, pass] = remarks[at];
    const bool vectorised =
        text.starts_with("loop vectorized") || text.starts_with("vectorized loop");
    const bool missed = text.starts_with("couldn't vectorize loop") ||
                        (pass == "-Rpass-missed" && text.find("interleaving") == std::string::npos);
    const std::string file = absolute_path(path_from(code.options.folder, name));
    const bool is_systems = file.starts_with("/usr/include/") || file.starts_with("/usr/lib/");
    if (!(vectorised || missed) || is_systems || !is_file(file) ||
        !seen.emplace(file, line, column, vectorised).second)
      continue;
    report_code("loop", Value::Map{{"file", file},
                                   {"line", line},
                                   {"column", column},
                                   {"vectorised", vectorised},
                                   {"remark", vectorised ? text : reason_for(remarks, at)}});
  }
  if (seen.empty())
    report_note("The compiler made no remark on a loop of " + name_in(code.file) + ".");
}

/// Without its types.
std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (plain == nullptr || !symbol.starts_with("_Z")) return symbol;
  std::string_view name = plain.get();
  constexpr std::string_view returned = "void ";
  if (name.starts_with(returned)) name.remove_prefix(returned.size());
  return std::string(name.substr(0, name.rfind('(')));
}

void report_launched_kernels(const UserCode& code, const std::string& messages,
                             const TemporaryFolder& folder) {
  for (gpu::KernelResources& kernel : gpu::read_ptxas_log(messages)) {
    kernel.name = demangled(kernel.name);
    gpu::report_kernel(kernel);
  }
  const std::string stem = stem_of(code.file);
  for (const std::string& file : files_in(folder.path(""), ".ptx"))
    keep_file(stem + ".ptx", "the PTX", read_file(file));
  for (const std::string& file : files_in(folder.path(""), ".cubin")) {
    if (!name_in(file).starts_with("unit.")) continue;  // The others are the linker's.
    keep_disassembly(stem + ".sass",
                     {"nvdisasm", "--print-code", "--print-line-info",
                      keep_file(stem + ".cubin", "the machine code", read_file(file))});
  }
}

}  // namespace

Words report_flags(Language language, const std::string& compiler, const TemporaryFolder& folder) {
  if (language == Language::cuda)
    return {"--ptxas-options=-v", "-lineinfo", "--keep", "--keep-dir", folder.path("")};
  if (language == Language::hip) return {};
  // In DWARF 5, binutils 2.40 takes the lines of an included file for those of the unit.
  if (lower(compiler).find("clang") == std::string::npos)
    return {"-g", "-gdwarf-4", "-fopt-info-vec-optimized-missed"};
  return {"-g", "-gdwarf-4", "-Rpass=loop-vectorize", "-Rpass-missed=loop-vectorize",
          "-Rpass-analysis=loop-vectorize"};
}

std::string report_build(const UserCode& code, const std::string& messages,
                         const std::string& library, const TemporaryFolder& folder) {
  const std::string stem = stem_of(code.file);
  if (!messages.empty()) keep_file(stem + ".log", "all that the compiler said", messages);
  std::string path = keep_file(stem + ".so", "the compiled library", library);
  if (code.language == Language::cuda) {
    report_launched_kernels(code, messages, folder);
  } else if (code.language == Language::hip) {
    report_note("The kernels of " + name_in(code.file) +
                " are not reported, as hipcc compiles them; give one a `grid` and a `block`.");
  } else {
    report_loops(code, messages);
    keep_disassembly(stem + ".s", {"objdump", "--disassemble", "--demangle", "--source",
                                   "--line-numbers", "--no-show-raw-insn", path});
  }
  return path;
}

}  // namespace assay::native
