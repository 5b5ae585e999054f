// Schemas, written as lists of fields:  {size_field("n", "elements").fallback("1Mi"), ...}
#pragma once

#include <initializer_list>
#include <limits>
#include <vector>

#include <assay/base.h>
#include <assay/value.hpp>

namespace assay {

/// Its text is not copied: use literals.
class Field {
 public:
  Field(uint32_t type, const char* name, const char* help) {
    field_.size = sizeof field_;
    field_.type = type;
    field_.name = name;
    field_.help = help;
  }

  Field& fallback(const char* expression) {
    field_.fallback = expression;
    return *this;
  }
  Field& unit(const char* name) {
    field_.unit = name;
    return *this;
  }
  Field& range(double minimum, double maximum = std::numeric_limits<double>::infinity()) {
    field_.flags |= ASSAY_FIELD_HAS_RANGE;
    field_.minimum = minimum;
    field_.maximum = maximum;
    return *this;
  }
  Field& always_in_id() {
    field_.flags |= ASSAY_FIELD_ALWAYS_IN_ID;
    return *this;
  }
  Field& derived() {
    field_.flags |= ASSAY_FIELD_DERIVED;
    return *this;
  }
  /// The first is the default, unless `fallback` says otherwise afterwards.
  ASSAY_OUT_OF_LINE Field& choices(std::initializer_list<const char*> names) {
    choices_ = names;
    choices_.push_back(nullptr);
    return fallback(choices_.front());
  }

 private:
  friend class Schema;
  assay_field field_{};
  std::vector<const char*> choices_;
};

inline Field integer_field(const char* name, const char* help) {
  return {ASSAY_FIELD_INTEGER, name, help};
}
/// An integer of 1 or more that every id shows.
inline Field size_field(const char* name, const char* help) {
  return integer_field(name, help).range(1).always_in_id();
}
inline Field real_field(const char* name, const char* help) {
  return {ASSAY_FIELD_REAL, name, help};
}
inline Field bool_field(const char* name, const char* help) {
  return Field(ASSAY_FIELD_BOOL, name, help).fallback("false");
}
inline Field text_field(const char* name, const char* help) {
  return {ASSAY_FIELD_TEXT, name, help};
}
ASSAY_OUT_OF_LINE Field choice_field(const char* name, const char* help,
                                     std::initializer_list<const char*> choices) {
  return Field(ASSAY_FIELD_CHOICE, name, help).choices(choices);
}

/// Keeps fields as the ABI lists them.
class Schema {
 public:
  ASSAY_OUT_OF_LINE explicit Schema(std::vector<Field> fields) : fields_(std::move(fields)) {
    for (Field& field : fields_) {
      field.field_.choices = field.choices_.empty() ? nullptr : field.choices_.data();
      list_.push_back(&field.field_);
    }
    list_.push_back(nullptr);
  }
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;

  const assay_field* const* get() const { return list_.data(); }

 private:
  std::vector<Field> fields_;
  std::vector<const assay_field*> list_;
};

}  // namespace assay
