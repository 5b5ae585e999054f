#include "dxc_listing.hpp"

#include <algorithm>
#include <map>

#include <assay/error.hpp>

#include "tokens.hpp"

namespace assay::d3d12 {
namespace {

using Lines = std::vector<Words>;

[[noreturn]] void fail_unreadable(const std::string& what) {
  throw Failed("DXC's listing does not give " + what + " as expected; use DXC 1.8 or later");
}

/// The number in "Offset: 16".
uint32_t labelled(const Words& line, const std::string& label) {
  const auto found = std::find(line.rbegin(), line.rend(), label);
  const auto number = found - line.rbegin() < 2 || found == line.rend()
                          ? std::nullopt
                          : number_after("", found[-2]);
  if (!number) fail_unreadable(in_quotes(label));
  return *number;
}

/// Each line is like "float2 scale[3]; ; Offset: 16", or ends a struct: "} name; ; Offset: 0".
void add_fields(const Lines& fields, Resource& resource) {
  for (Words field : fields) {
    const bool is_column_major = field[0] == "column_major";
    if (field[0].ends_with("_major")) field.erase(field.begin());
    auto numeric = numeric_type(field[0], true);
    if (numeric) numeric->is_column_major = is_column_major;
    if (resource.type != RegisterType::constants) {
      if (field[1] == "$Element" && numeric) resource.dtype = numeric->dtype;
      if (contains(field, "$Element")) resource.stride_bytes = labelled(field, "Size");
      continue;
    }
    const bool is_array = field[2] == "[";
    if (field[0] == "}" && !is_array) continue;
    if (!numeric) refuse_member(field[1]);
    const auto elements = is_array ? number_after("", field[3]) : 0;
    if (!elements) fail_unreadable("the length of " + field[1]);
    add_member(resource.constants, field[1], *numeric, labelled(field, "Offset"), *elements);
  }
}

/// A row has a name, type, format, dimension, ID, register and count, as in
/// "a  texture  struct  r/o  T0  t1,space2  1".
Resource resource_in(const Words& row) {
  Resource resource{row[0]};
  const bool is_constants = row[1] == "cbuffer";
  const bool is_buffer = row[2] == "struct" || row[2] == "byte";
  if ((!is_constants && !is_buffer) || row.back() != "1" || contains(row, "+")) {
    refuse_resource(resource.name);
  }
  if (is_constants) resource.type = RegisterType::constants;
  if (row[1] == "texture") resource.type = RegisterType::read;
  const auto space = number_after("space", row[row.size() - 2]);
  const auto number =
      number_after(is_constants ? "cb" : std::string{static_cast<char>(resource.type)},
                   row[row.size() - (space ? 4 : 2)]);
  if (!number) fail_unreadable("the register of " + resource.name);
  resource.space = space.value_or(0);
  resource.number = *number;
  return resource;
}

Lines heading_comments(std::string_view listing) {
  Lines lines;
  for (const std::string& line : split(listing, '\n')) {
    if (line.starts_with("target ")) break;
    if (line.starts_with(';')) lines.push_back(tokens_of(std::string_view(line).substr(1)));
  }
  return lines;
}

}  // namespace

Shader reflect_dxil(std::string code, std::string_view listing) {
  Shader shader{std::move(code)};
  const Lines lines = heading_comments(listing);
  const auto table = std::ranges::find(lines, Words{"Resource", "Bindings", ":"});
  if (lines.end() - table < 4) fail_unreadable("the resources");

  std::map<std::string, Lines> fields;
  std::string owner;
  for (auto line = lines.begin(); line != table; ++line) {
    const Words& words = *line;
    if (words.size() == 9 && words[0] == "NumThreads") {
      for (size_t axis = 0; axis < 3; ++axis)
        shader.block.at(axis) = number_after("", words[3 + 2 * axis]).value_or(0);
    }
    if (words.size() == 2 && words[0] == "cbuffer") owner = words[1];
    if (words.size() == 5 && words[0] == "Resource") owner = words[4];  // "bind info for NAME"
    if (words.size() > 4 && contains(words, "Offset")) fields[owner].push_back(words);
  }
  if (shader.block[0] == 0) fail_unreadable("numthreads");

  for (auto row = table + 4; row != lines.end() && row->size() >= 7; ++row) {
    Resource resource = resource_in(*row);
    add_fields(fields[resource.name], resource);
    const bool has_layout = resource.stride_bytes != 0 || !resource.constants.empty();
    if (!has_layout && (*row)[2] != "byte") fail_unreadable("the layout of " + resource.name);
    shader.resources.push_back(std::move(resource));
  }
  return shader;
}

}  // namespace assay::d3d12
