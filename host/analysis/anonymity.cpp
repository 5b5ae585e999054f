#include "host/analysis/anonymity.hpp"

#include <algorithm>
#include <cctype>

#include "common/hash.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

bool starts_with_uuid(std::string_view text) {
  constexpr std::string_view form = "00000000-0000-0000-0000-000000000000";
  return text.size() >= form.size() &&
         std::equal(form.begin(), form.end(), text.begin(), [](char wanted, char found) {
           return wanted == '-' ? found == '-'
                                : std::isxdigit(static_cast<unsigned char>(found)) != 0;
         });
}

/// The length of the folders of a path that `text` starts with.
size_t folders_at(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t\n\"'`,;:)]"));
  const bool is_path = word.starts_with('/') || word.starts_with("~/") || word.starts_with("./") ||
                       word.starts_with("../");
  return is_path && word.size() > 1 ? word.rfind('/') + 1 : 0;
}

bool is_dropped(std::string_view key) {
  static const Words keys{"uuid", "file", "command", "resolved_suite", "sources"};
  return contains(keys, key);
}

bool holds_a_name(std::string_view key) {
  static const Words keys{"id", "backend", "kind", "winner"};
  return contains(keys, key);
}

class Scrubber {
 public:
  explicit Scrubber(const RunHeader& run) { learn(run); }

  /// Host names stay in what must still name the case: one may be a common word.
  std::string scrubbed(std::string_view text, bool keeps_names = false) const {
    std::string clean;
    char before = ' ';
    while (!text.empty()) {
      const auto [length, replacement] = secret_at(text, before, keeps_names);
      clean += length > 0 ? replacement : text.substr(0, 1);
      // Names that differed in their folders alone must still differ.
      if (length > 0 && replacement.empty() && keeps_names)
        clean += hash_text(text.substr(0, length)).substr(10) + "/";
      before = text[std::max<size_t>(length, 1) - 1];
      text.remove_prefix(std::max<size_t>(length, 1));
    }
    return clean;
  }

  Value scrubbed(const Value& value, bool keeps_names = false) const {
    if (value.is_text()) return scrubbed(std::string_view(value.text()), keeps_names);
    if (value.type() == ASSAY_VALUE_LIST) {
      Value::List items;
      for (const Value& item : value.list()) items.push_back(scrubbed(item, keeps_names));
      return items;
    }
    if (value.type() != ASSAY_VALUE_MAP) return value;
    Value::Map members;
    for (const auto& [key, member] : value.map()) {
      if (is_dropped(key)) continue;
      members.emplace_back(scrubbed(std::string_view(key), true),
                           scrubbed(member, keeps_names || holds_a_name(key)));
    }
    return members;
  }

  /// Every text in a struct, at any depth, so that a field which is added later cannot leak.
  template <class Type>
  void scrub_fields(Type& item, bool keeps_names = false) const {
    if constexpr (std::same_as<Type, std::string>) {
      item = scrubbed(std::string_view(item), keeps_names);
    } else if constexpr (std::same_as<Type, Value>) {
      item = scrubbed(item, keeps_names);
    } else if constexpr (OptionalField<Type>) {
      if (item) scrub_fields(*item, keeps_names);
    } else if constexpr (ListField<Type>) {
      for (auto& each : item) scrub_fields(each, keeps_names);
    } else if constexpr (std::is_class_v<Type> && !std::same_as<Type, Duration>) {
      Type::fields(item,
                   [&]<class Field>(std::string_view key, Field& field, Unset /*unset*/ = {}) {
                     if (is_dropped(key)) field = Field{};
                     this->scrub_fields(field, keeps_names || holds_a_name(key));
                   });
    }
  }

  void scrub(Result& result) const {
    const auto name = [&](std::string& text) { text = scrubbed(std::string_view(text), true); };
    const auto prose = [&](std::string& text) { text = scrubbed(std::string_view(text)); };
    Round& found = result.found;
    name(result.about.id);
    name(result.about.problem);
    if (result.about.baseline) name(*result.about.baseline);
    if (result.winner) name(*result.winner);
    for (Value* each : {&result.about.params, &found.knobs}) *each = scrubbed(*each, true);
    prose(result.run);
    // Further lines are a compiler's or a crash's own words, which may quote anything.
    found.message.resize(std::min(found.message.find('\n'), found.message.size()));
    prose(found.message);
    for (std::string& warning : found.warnings) prose(warning);
    // These levels log a plugin's own work: the commands that it ran, with their environment.
    std::erase_if(found.log, [](const LogEntry& entry) { return entry.level > LogLevel::normal; });
    for (LogEntry& entry : found.log) prose(entry.text);
    found.details = scrubbed(found.details);
    if (found.validation.coverage) prose(*found.validation.coverage);
    if (!result.roofline) return;
    for (auto* source :
         {&result.roofline->peak_gflops_source, &result.roofline->peak_gbps_source}) {
      if (*source) prose(**source);
    }
  }

 private:
  /// Folders that it knows may have spaces in them.
  void learn(const RunHeader& run) {
    for (const RunHeader& each : run.runs) learn(each);
    // A run across nodes lists them.
    for (const std::string& name : split(run.machine.name.value_or(""), ',')) {
      add_once(hosts_, name);
      add_once(hosts_, name.substr(0, name.find('.')));
    }
    Words paths = run.command;
    for (const RunPlugin& plugin : run.plugins) paths.push_back(plugin.file.value_or(""));
    if (run.request.sources) {
      for (const SourceFile& source : *run.request.sources) paths.push_back(source.file);
    }
    for (const std::string& path : paths) {
      for (std::string folder = folder_of(path); folder.size() > 1; folder = folder_of(folder)) {
        add_once(folders_, folder + "/");
      }
    }
    std::ranges::stable_sort(folders_, std::greater(), &std::string::size);
  }

  std::pair<size_t, std::string_view> secret_at(std::string_view text, char before,
                                                bool keeps_names) const {
    if (is_alphanumeric(before)) return {0, ""};
    if (starts_with_uuid(text)) return {36, "UUID"};
    // What follows a bracket, as the rest of an id does, is no path.
    if (std::string_view("])_-/").find(before) == std::string_view::npos) {
      for (const std::string& folder : folders_) {
        if (text.starts_with(folder) && (!keeps_names || folder.starts_with('/'))) {
          return {
              folder.size() - 1 + std::max<size_t>(folders_at(text.substr(folder.size() - 1)), 1),
              ""};
        }
      }
      if (const size_t length = folders_at(text); length > 0) return {length, ""};
    }
    for (const std::string& host : hosts_) {
      const bool is_word = text.starts_with(host) &&
                           (text.size() == host.size() || !is_alphanumeric(text[host.size()]));
      if (is_word && !keeps_names) return {host.size(), "anonymous"};
    }
    return {0, ""};
  }

  Words hosts_;
  Words folders_;
};

}  // namespace

void anonymize(RunResults& results) {
  const Scrubber scrubber(results.run);
  scrubber.scrub_fields(results.run);
  for (Contest& contest : results.contests) {
    for (Result& result : contest) scrubber.scrub(result);
  }
}

}  // namespace assay::host
