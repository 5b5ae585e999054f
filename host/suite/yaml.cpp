// Only yaml-cpp's events are used. Its own tree keeps the first of two equal keys, merges nothing,
// follows alias cycles, and converts numbers by the locale.
#include "host/suite/yaml.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <sstream>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "host/suite/encoding.hpp"
#include "host/suite/yaml_lint.hpp"

namespace assay::host {
namespace {

constexpr size_t deepest = 64;
constexpr uint64_t most_nodes = 10'000'000;
constexpr const char* too_deep = "this is more than 64 levels deep";
constexpr const char* unclosed_quote = "this quote is not closed; end the text with another";

std::string unseen(const InvisibleSpace& space) {
  return space.name + " stands here, and is no space to YAML; remove it, or type a plain space";
}

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, Position file, bool has_lines, Diagnostics& diagnostics)
      : text_(text), file_(std::move(file)), has_lines_(has_lines), diagnostics_(diagnostics) {}

  NodePtr root() const { return root_ ? root_ : share({.at = position({})}); }

  Position position(const YAML::Mark& mark) const {
    return has_lines_
               ? Position{file_.file, std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1}
               : file_;
  }

  void OnDocumentStart(const YAML::Mark& mark) override { document_ = mark; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (open_.empty()) return;
    // An empty value's mark is that of whatever follows it.
    const Spelt* key = open_.back().key ? &*open_.back().key : nullptr;
    finish({share({.at = key != nullptr ? key->at : position(mark)})}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    check_start(mark, tag);
    if (tag == "!") check_quote(content_at(mark));
    if (tag == "?") check_spaces(mark, text);
    if (tag == "?" && !open_.empty()) check_plain(mark, text);
    finish({share({Node::Kind::scalar, position(mark), text})}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end()) {
      throw InputError(position(mark), "this alias stands inside its own anchor, so it has no end");
    }
    count(known->second.nodes - 1, known->second.depth, position(mark));
    finish(known->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    begin(Node::Kind::list, mark, tag, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    begin(Node::Kind::map, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  /// With its size after aliases.
  struct Built {
    NodePtr node;
    uint64_t nodes = 1;
    size_t depth = 0;
  };
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    bool is_block;
    uint64_t nodes_before;
    size_t depth = 0;
    std::optional<Spelt> key{};  ///< One that waits for its value.
    std::map<std::string, Position> keys{};
    std::vector<NodePtr> merged{};
  };

  void check_start(const YAML::Mark& mark, const std::string& tag) {
    if (root_) {
      throw InputError(position(document_),
                       "a second document starts here, or text follows the first; a file holds one "
                       "suite, so split it and name each file");
    }
    // Quoted text has the tag "!" too.
    const bool is_tagged =
        tag.size() > 1 || (tag == "!" && text_.substr(content_at(mark)).starts_with('!'));
    if (is_tagged && !tag.starts_with("tag:yaml.org,2002:")) {
      diagnostics_.error(
          position(mark),
          "the tag " + in_quotes(tag) +
              " means nothing here; put text that starts with ! in quotes, or remove the tag");
    }
  }

  size_t content_at(const YAML::Mark& mark) const {
    return after_anchor(text_, static_cast<size_t>(mark.pos));
  }

  bool is_in_prose() const {
    return std::ranges::any_of(open_, [](const Open& each) {
      return each.key && (each.key->text == "description" || each.key->text == "metadata");
    });
  }

  void check_quote(size_t open) const {
    if (open >= text_.size() || (text_[open] != '"' && text_[open] != '\'')) return;
    const size_t close = closing_quote(text_, open);
    const bool follows_key = !open_.empty() && open_.back().is_block && open_.back().key;
    if (close == std::string_view::npos ||
        (follows_key &&
         swallows_keys(text_.substr(open, close - open + 1), open_.back().key->at.column))) {
      throw InputError(has_lines_ ? position_in(text_, open, file_) : file_, unclosed_quote);
    }
  }

  /// One after a colon or a dash makes plain text of a key or an item, so what follows would only
  /// mislead: it ends the reading.
  void check_spaces(const YAML::Mark& mark, const std::string& text) const {
    const auto space = misplaced_space_in(text);
    if (!space) return;
    const bool is_value =
        !open_.empty() && open_.back().key && open_.back().key->text != "metadata";
    if (is_value && is_in_prose()) return;
    const size_t offset = text_.find(text.substr(space->offset, space->bytes), content_at(mark));
    throw InputError(has_lines_ ? position_in(text_, offset, file_) : file_, unseen(*space));
  }

  void check_plain(const YAML::Mark& mark, const std::string& text) {
    const size_t start = content_at(mark);
    if (start >= text_.size() || is_json_) return;
    const bool is_in_list = open_.back().node.is(Node::Kind::list);
    if (const auto number = number_with_commas(text_, start, is_in_list);
        number && !open_.back().is_block) {
      diagnostics_.error(position(mark), in_quotes(*number) +
                                             " is ambiguous; write thousands as 1_024, and put a "
                                             "space after each comma of a list");
    }
    if (const auto item = folded_item(text_, start, text); item && !is_in_prose()) {
      diagnostics_.error(
          has_lines_ ? position_in(text_, *item, file_) : file_,
          "this would be read as part of the line before it; look at its indentation, "
          "or put text that goes on in quotes");
    }
  }

  void count(uint64_t nodes, size_t depth, const Position& at) {
    nodes_ += nodes;
    if (nodes_ > most_nodes) {
      throw InputError(at, "with its aliases, the file has more than 10,000,000 nodes");
    }
    if (open_.size() + depth > deepest) throw InputError(at, too_deep);
  }

  void begin(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
             YAML::EmitterStyle::value style) {
    check_start(mark, tag);
    count(0, 1, position(mark));
    open_.push_back({{kind, position(mark)}, anchor, style == YAML::EmitterStyle::Block, nodes_});
  }

  void end() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const NodePtr& source : done.merged) {
      if (!source->is(Node::Kind::map)) diagnostics_.error(source->at, "<< merges maps only");
      for (const Node::Member& member : source->members) {
        if (done.keys.emplace(member.key.text, member.key.at).second) {
          done.node.members.push_back(member);
        }
      }
    }
    finish({share(std::move(done.node)), nodes_ - done.nodes_before + 1, done.depth + 1},
           done.anchor);
  }

  void finish(const Built& built, YAML::anchor_t anchor) {
    count(1, 0, built.node->at);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = built;
    if (open_.empty()) {
      root_ = built.node;
      return;
    }
    Open& parent = open_.back();
    parent.depth = std::max(parent.depth, built.depth);
    if (parent.node.is(Node::Kind::list)) {
      parent.node.items.push_back(built.node);
    } else if (parent.key) {
      add_member(parent, {*std::exchange(parent.key, std::nullopt), built.node});
    } else if (built.node->is(Node::Kind::scalar)) {
      parent.key = {built.node->text, built.node->at};
    } else {
      throw InputError(built.node->at, "expected a key here: a plain word, followed by a colon");
    }
  }

  void add_member(Open& map, const Node::Member& member) {
    const auto [first, is_new] = map.keys.emplace(member.key.text, member.key.at);
    if (!is_new) {
      diagnostics_.error(member.key.at, "the key " + in_quotes(member.key.text) +
                                            " is repeated; keep this or the one at " +
                                            first->second.text());
    } else if (member.key.text != "<<") {
      map.node.members.push_back(member);
    } else {
      map.merged =
          member.value->is(Node::Kind::list) ? member.value->items : std::vector{member.value};
    }
  }

  std::string_view text_;
  bool is_json_ = is_json(text_);
  Position file_;
  bool has_lines_;
  Diagnostics& diagnostics_;
  YAML::Mark document_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Built> anchors_;
  uint64_t nodes_ = 0;
  NodePtr root_;
};

std::string explain(const std::string& message) {
  namespace says = YAML::ErrorMsg;
  if (message == says::EOF_IN_SCALAR) return "a quote before here is not closed";
  if (message == says::END_OF_SEQ_FLOW) return "a [ before here is not closed; add its ]";
  if (message == says::END_OF_MAP_FLOW) return "a { before here is not closed; add its }";
  if (message == says::END_OF_MAP || message == says::END_OF_SEQ || message == says::MAP_VALUE) {
    return "this does not fit what comes before it; look at its indentation, and for a missing "
           "colon or quote; put text that holds \": \" in quotes";
  }
  if (message.starts_with(says::UNKNOWN_ANCHOR)) {
    return "this alias has no anchor before it; put text that starts with * in quotes";
  }
  if (message.starts_with(says::INVALID_ESCAPE) || message == says::INVALID_HEX ||
      message.starts_with(says::INVALID_UNICODE)) {
    return "in double quotes a backslash starts an escape; write a Windows path with / or in "
           "single quotes";
  }
  return "this is not valid YAML: " + message;
}

NodePtr parse(const std::string& text, const Position& file, bool has_lines,
              Diagnostics& diagnostics) {
  TreeBuilder builder(text, file, has_lines, diagnostics);
  std::istringstream stream(text + "\n");
  try {
    YAML::Parser parser(stream);
    // Empty documents are harmless, but after a stray comma yaml-cpp finds them without end.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents > 8) {
        throw InputError(has_lines ? position_in(text, text.find_last_of(",]}"), file) : file,
                         "a stray comma or bracket follows the document; remove it");
      }
    }
  } catch (const YAML::Exception& fault) {
    if (has_lines) refuse_odd_indents(text, file, fault.mark.line + 1);
    if (const auto space = misplaced_space_before(text, fault.mark.line + 1)) {
      // It may be part of a text, so the fault itself is given too.
      const Position at = has_lines ? position_in(text, space->offset, file) : file;
      throw InputError(Words{at.text() + ": " + unseen(*space),
                             builder.position(fault.mark).text() + ": " + explain(fault.msg)});
    }
    throw InputError(builder.position(fault.mark), explain(fault.msg));
  }
  return builder.root();
}

/// yaml-cpp holds all of a bracket's tokens before it gives the first. So where very many are open,
/// in quotes or not, the text up to there is tried by itself.
void refuse_deep_brackets(const std::string& text, const Position& file) {
  constexpr size_t very_many = 10'000;
  size_t end = 0;
  std::string closers;
  for (; closers.size() < very_many; ++end) {
    if (end == text.size()) return;
    if (text[end] == '[' || text[end] == '{') closers += text[end] == '[' ? ']' : '}';
    if ((text[end] == ']' || text[end] == '}') && !closers.empty()) closers.pop_back();
  }
  try {
    Diagnostics unheard;
    parse(text.substr(0, end).append(closers.rbegin(), closers.rend()), file, /*has_lines=*/true,
          unheard);
  } catch (const InputError& error) {
    if (error.messages.front().ends_with(too_deep)) throw;
  }
}

/// JSON writes a character beyond the first 65,536 as two escapes, and yaml-cpp takes only one.
std::string without_surrogates(std::string text) {
  if (!is_json(text)) return text;
  const auto half_at = [&](size_t at, uint32_t first) {
    uint32_t code = 0;
    if (at + 6 <= text.size() && text.compare(at, 2, "\\u") == 0)
      std::from_chars(&text[at + 2], &text[at + 6], code, 16);
    return code >= first && code < first + 0x400 ? std::optional(code - first) : std::nullopt;
  };
  std::string joined;
  size_t copied = 0;
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    const auto high = half_at(at, 0xd800);
    const auto low = half_at(at + 6, 0xdc00);
    if (!high || !low) continue;
    joined += text.substr(copied, at - copied) +
              fmt::format("\\U{:08x}", 0x10000 + (*high << 10U) + *low);
    copied = at + 12;
  }
  return joined + text.substr(copied);
}

}  // namespace

NodePtr parse_yaml(std::string_view bytes, const Position& file, Diagnostics& diagnostics) {
  if (bytes.size() > largest_file_bytes) {
    throw InputError({file.file, 1, 1}, "the file is larger than 16 MiB; use sweeps, or split it");
  }
  const std::string text = without_surrogates(plain_text(bytes, file));
  refuse_odd_indents(text, file);
  refuse_deep_brackets(text, file);
  return parse(text, file, /*has_lines=*/true, diagnostics);
}

NodePtr parse_flag_value(const std::string& text, const Position& flag, Diagnostics& diagnostics) {
  if (text.starts_with('[') || text.starts_with('{')) {
    return parse(text, flag, /*has_lines=*/false, diagnostics);
  }
  return share({Node::Kind::scalar, flag, text});
}

}  // namespace assay::host
