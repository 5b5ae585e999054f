#include "shader_text.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/core.h>

#include "common/comments.hpp"
#include "common/files.hpp"
#include "common/unicode.hpp"

namespace assay::vulkan {
namespace {

constexpr size_t nowhere = std::string::npos;
constexpr std::string_view word_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string with_push_constant_blocks(std::string hlsl) {
  constexpr std::string_view attribute = "[[vk::push_constant]]";
  for (size_t at = hlsl.find(attribute); at != nowhere; at = hlsl.find(attribute, ++at)) {
    const size_t start = hlsl.find_first_not_of(" \t\r\n", at + attribute.size());
    const size_t end = hlsl.find_first_not_of(word_letters, start);
    if (end == nowhere) break;
    const std::string type = hlsl.substr(start, end - start);
    const size_t name = hlsl.find_first_not_of(" \t\r\n", end);
    const size_t next = hlsl.find_first_not_of(" \t", hlsl.find_first_not_of(word_letters, name));
    if (type.empty() || next == name || next == nowhere || hlsl[next] != ';') continue;
    hlsl.insert(end, ">").insert(start, "ConstantBuffer<");
  }
  return hlsl;
}

/// Empty unless the line is that directive.
std::string_view operand_of(std::string_view directive, std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return {};
  line = trim(line.substr(1));
  return line.starts_with(directive) ? trim(line.substr(directive.size())) : std::string_view();
}

void add_constants(std::string_view text, Words& names) {
  const std::string code = without_comments(text);
  for (size_t at = code.find("constant_id"); at != nowhere; at = code.find("constant_id", ++at)) {
    const size_t end = code.find_first_of("=;", code.find(')', at));
    const std::string_view head = trim(std::string_view(code).substr(0, end));
    add_once(names, head.substr(head.find_last_not_of(word_letters) + 1));
  }
}

/// Line numbers stay as they are.
std::string with_guard(const std::string& header, size_t number) {
  Words lines = split(header, '\n');
  const auto pragma = std::ranges::find_if(lines, [](const std::string& line) {
    const std::string_view operand = operand_of("pragma", line);
    return operand.substr(0, operand.find_first_not_of(word_letters)) == "once";
  });
  if (pragma == lines.end()) return header;
  pragma->erase(0, pragma->find("once") + 4);
  return fmt::format("#ifndef ASSAY_ONCE_{0}\n#define ASSAY_ONCE_{0}\n#line 1\n{1}\n#endif\n",
                     number, join(lines, "\n"));
}

struct HeaderScan {
  ShaderText& shader;
  const Words& search;
  Words seen{};  ///< Real paths, as links could make the others endless.

  std::string read(std::string_view source, const std::string& folder) {
    Words lines = split(without_byte_order_mark(source), '\n');
    for (std::string& line : lines) {
      if (operand_of("include", line).empty()) continue;
      const size_t start = line.find_first_of("\"<") + 1;
      std::string name = line.substr(start, line.find_first_of("\">", start) - start);
      std::ranges::replace(name, '\\', '/');
      if (start != 0) line.replace(start, name.size(), name);
      include(path_from(folder, name));
      for (const std::string& other : search) include(path_from(other, name));
    }
    std::string text = with_push_constant_blocks(join(lines, "\n"));
    if (source.ends_with('\n')) text += '\n';
    add_constants(text, shader.constants);
    return text;
  }

  void include(const std::string& file) {
    if (!is_file(file) || !add_once(seen, real_path(file))) return;
    const std::string source = read_file(file);
    const size_t number = seen.size();
    const std::string text = source.find('\0') != nowhere
                                 ? "#error this file may be in UTF-16; save it as UTF-8\n"
                                 : with_guard(read(source, folder_of(file)), number);
    shader.has_changed_header |= text != source;
    shader.headers[absolute_path(file)] = text;
  }
};

}  // namespace

ShaderText::ShaderText(std::string_view source, const std::string& folder, const Words& search) {
  text = HeaderScan{*this, search}.read(source, folder);
}

}  // namespace assay::vulkan
