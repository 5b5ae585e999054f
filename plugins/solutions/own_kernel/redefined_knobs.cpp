#include "redefined_knobs.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "common/comments.hpp"
#include "common/files.hpp"
#include "common/words.hpp"
#include "native_code/source_text.hpp"

namespace assay::own {
namespace {

/// `#word name rest`
struct Directive {
  std::string word;
  std::string name;
  std::string rest;
};

std::vector<Directive> directives_in(const std::string& file) {
  std::string text = without_comments(native::read_spliced(file));
  text.resize(std::min(text.find("R\""), text.size()));  // A raw string may hold other code.
  std::ranges::replace(text, '\r', '\n');
  std::vector<Directive> directives;
  for (const std::string& line : split(text, '\n')) {
    std::string_view rest = trim(line);
    if (!rest.starts_with('#')) continue;
    rest.remove_prefix(1);
    const auto next_word = [&] {
      rest = trim(rest);
      std::string word(native::first_word(rest));
      rest.remove_prefix(word.size());
      return word;
    };
    directives.push_back({next_word(), next_word(), std::string(trim(rest))});
  }
  return directives;
}

struct RedefinitionScan {
  const Value& macros;
  Words files{};
  Words undefined{};

  void read(const std::string& file) {
    if (!is_file(file) || !add_once(files, real_path(file))) return;
    const std::vector<Directive> all = directives_in(file);
    const bool has_guard = all.size() > 1 && all[0].word == "ifndef" && all[1].word == "define" &&
                           all[0].name == all[1].name && all[1].rest.empty() &&
                           !macros.has(all[0].name);
    int depth = has_guard ? -1 : 0;
    for (const auto& [word, name, rest] : all) {
      if (word.starts_with("if")) ++depth;
      if (word == "endif") depth = std::max(depth - 1, 0);
      if (word == "undef") undefined.push_back(name);
      if (depth > 0) continue;
      if (word == "include" && rest.starts_with('"'))
        read(path_from(folder_of(file), rest.substr(1, rest.find('"', 1) - 1)));
      if (word != "define" || !macros.has(name) || contains(undefined, name) ||
          rest == native::literal_of(macros[name]))
        continue;
      throw Failed(fmt::format(
          "{0} defines {1} again, so the knob would have no effect; put that line in #ifndef {1}",
          printable(name_in(file)), name));
    }
  }
};

}  // namespace

void refuse_redefined_knobs(const std::string& file, const Value& macros) {
  if (!macros.map().empty()) RedefinitionScan{macros}.read(file);
}

}  // namespace assay::own
