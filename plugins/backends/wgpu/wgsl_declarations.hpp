// WGSL cut into its top-level declarations. It is no parser: wgpu says what is wrong with a text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/words.hpp"

namespace assay::wgpu {

/// Words and single marks, as views into the text. Comments are left out.
using Tokens = std::vector<std::string_view>;

struct Declaration {
  Tokens tokens;
  /// Up to a function's body, or a struct's or any other's end, with a space only between words.
  std::string head;
  std::string keyword;  ///< Such as "fn", "var" or "override".
  std::string name;

  /// What follows the name in `head`, such as ":u32=64".
  std::string after_name;
};

/// A variable, a parameter or a struct's member: "ATTRIBUTES NAME:TYPE".
struct TypedName {
  explicit TypedName(std::string_view text);

  std::string name;
  std::string type;
};

/// It borrows the text.
struct Declarations {
  explicit Declarations(std::string_view source);

  /// Null if there is none.
  const Declaration* find(std::string_view keyword, std::string_view name) const;
  std::string without_aliases(std::string type) const;
  /// None unless the type is a struct.
  Words members_of(const std::string& type) const;

  std::string_view text;
  std::vector<Declaration> all;
};

/// Whether it is the name of a scalar's, a vector's or a matrix's type.
bool names_type(std::string_view text);

/// The items of a list that starts with `text`, up to the bracket that closes it or the end. With
/// `has_types`, < and > outside other brackets are brackets too.
Words items_of(std::string_view text, bool has_types);

/// The arguments of an attribute such as "@binding(", or none if it is absent.
Words arguments_of(std::string_view attribute, std::string_view head);

/// Its one argument. Throws Invalid unless that is a literal.
uint32_t number_of(std::string_view attribute, std::string_view head);

}  // namespace assay::wgpu
