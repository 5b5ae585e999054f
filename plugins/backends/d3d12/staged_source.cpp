#include "staged_source.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/text.hpp>

#include "common/files.hpp"
#include "common/unicode.hpp"
#include "tokens.hpp"

namespace assay::d3d12 {
namespace {

constexpr const char* main_name = "defines";
constexpr const char* place_marker = "assay_place_marker";

std::string copy_name(size_t number) { return fmt::format("assay-source-{}.hlsl", number); }

bool is_directive(const std::string& line, const Words& words) {
  if (!trim(line).starts_with('#')) return false;
  const Words tokens = tokens_of(line);
  return tokens.size() > words.size() && std::equal(words.begin(), words.end(), &tokens[1]);
}

}  // namespace

StagedSource::StagedSource(std::string program, const std::string& file, std::string_view text,
                           const std::string& prelude, Words include_folders)
    : program_(std::move(program)), include_folders_(std::move(include_folders)) {
  folder_.write(main_name, fmt::format("{}#include \"{}\"\n", prelude, stage(file, text)));
}

std::string StagedSource::stage(const std::string& file, std::string_view text) {
  const size_t number = files_.size();
  files_.push_back({file});
  std::string name = fmt::format("assay-include-{}", number);
  names_[real_path(file)] = name;

  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = "#error this file is in UTF-16; save it as UTF-8";
  }
  Words lines = split(without_byte_order_mark(text), '\n');
  bool is_once = false;
  for (std::string& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
    is_once |= is_directive(line, {"pragma", "once"});
    if (is_directive(line, {"include"})) line = redirected(line, file);
  }
  folder_.write(copy_name(number), join(lines, "\n") + '\n');
  files_[number].lines = std::move(lines);

  const std::string inclusion = fmt::format("#include \"{}\"\n", copy_name(number));
  const std::string guarded =
      fmt::format("#ifndef ASSAY_ONCE_{0}\n#define ASSAY_ONCE_{0}\n{1}#endif\n", number, inclusion);
  folder_.write(name, is_once ? guarded : inclusion);
  return name;
}

/// One that is not found stays as it is, as it may lie in a branch that is not taken.
std::string StagedSource::redirected(const std::string& line, const std::string& includer) {
  const size_t open = line.find_first_of("\"<");
  if (open == std::string::npos) return line;
  const size_t close = line.find_first_of("\">", open + 1);
  if (close == std::string::npos) return line;
  std::string wanted = line.substr(open + 1, close - open - 1);
  std::ranges::replace(wanted, '\\', '/');

  Words folders{folder_of(includer)};
  folders.insert(folders.end(), include_folders_.begin(), include_folders_.end());
  for (const std::string& folder : folders) {
    const std::string path = path_from(folder, wanted);
    if (!is_file(path)) continue;
    const auto known = names_.find(real_path(path));
    const std::string name = known != names_.end() ? known->second : stage(path, read_file(path));
    return fmt::format("#include \"{}\"{}", name, line.substr(close + 1));
  }
  return line;
}

ProgramResult StagedSource::run(const Words& options) const {
  Words command{program_, "-x", "hlsl"};
  command.insert(command.end(), options.begin(), options.end());
  command.emplace_back(main_name);
  return folder_.run(command, folder_.path("."));
}

/// Writes each line's place at its start, where preprocessing keeps it.
void StagedSource::mark_lines() const {
  for (size_t number = 0; number < files_.size(); ++number) {
    std::string marked;
    size_t line_number = 0;
    bool continues = false;
    for (const std::string& line : files_[number].lines) {
      ++line_number;
      if (!continues && !trim(line).starts_with('#'))
        marked += fmt::format("{} {} {} ", place_marker, number, line_number);
      marked += line + '\n';
      continues = line.ends_with('\\');
    }
    folder_.write(copy_name(number), marked);
  }
}

/// The place of the token that follows `before` in the expansion, which `marked` has with markers.
std::string StagedSource::place_of(const std::string& before, const std::string& marked) const {
  const Words tokens = tokens_of(marked);
  size_t left = tokens_of(before).size();
  std::string place = printable(files_[0].path);
  for (size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at] == place_marker) {
      const File& file = files_.at(number_after("", tokens[at + 1]).value_or(0));
      place = fmt::format("{}:{}", printable(file.path), tokens[at + 2]);
      at += 2;
    } else if (left-- == 0) {
      break;
    }
  }
  return place;
}

/// A message starts with "FILE:LINE:COLUMN: " or with "FILE: ". The preprocessor's name a copy, but
/// all later ones count the lines and columns of its expansion.
std::string StagedSource::relocated(const std::string& message, const std::string& expanded,
                                    const std::string& marked) const {
  const size_t end = std::min(message.find(": "), message.size());
  const Words parts = split(message.substr(0, end), ':');
  if (parts.empty()) return message;
  for (size_t number = 0; number < files_.size(); ++number) {
    if (parts[0] == copy_name(number))
      return printable(files_[number].path) + message.substr(parts[0].size());
  }
  if (parts[0] != main_name) return message;
  Words before = split(expanded, '\n');
  const uint32_t line = parts.size() == 3 ? number_after("", parts[1]).value_or(0) : 0;
  if (line < 1 || line > before.size()) return printable(files_[0].path) + message.substr(end);
  before.resize(line);
  before.back() = before.back().substr(0, number_after("", parts[2]).value_or(1) - 1);
  return place_of(join(before, "\n"), marked) + message.substr(end);
}

ProgramResult StagedSource::compile(const Words& options) const {
  constexpr size_t most_messages = 20;
  ProgramResult result = run(options);
  if (result.end.succeeded()) return result;
  const std::string expanded = run({"-E"}).out;
  mark_lines();
  const std::string marked = run({"-E"}).out;
  Words messages;
  for (const std::string& line : split(result.err, '\n')) {
    if (line.starts_with("vkd3d:") || line.starts_with("Failed to compile shader")) continue;
    if (line.find(": W") != std::string::npos) continue;  // A warning's code.
    if (messages.size() < most_messages) add_once(messages, relocated(line, expanded, marked));
  }
  result.err = join(messages, "\n");
  return result;
}

}  // namespace assay::d3d12
