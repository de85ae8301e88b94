#include "trees/forest/brackets.hpp"

#include "common/parallel.hpp"

namespace pysom {
namespace {

constexpr bool ends_token(char c) { return is_space(c) || c == '(' || c == ')'; }
constexpr bool needs_escape(char c) { return ends_token(c) || c == '\\'; }

// The token at `at`, which moves past it. `buffer` backs a token that has escapes.
std::string_view read_token(std::string_view text, std::size_t& at, std::string& buffer) {
  const std::size_t start = at;
  while (at < text.size() && !needs_escape(text[at])) ++at;
  if (at == text.size() || text[at] != '\\') return text.substr(start, at - start);
  buffer = text.substr(start, at - start);
  for (; at < text.size() && !ends_token(text[at]); ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && needs_escape(text[at + 1])) ++at;
    buffer += text[at];
  }
  return buffer;
}

}  // namespace

SyntaxError unclosed(std::size_t start, Index depth) {
  return {start, "the tree that starts here lacks " + std::to_string(depth) + " closing \")\"",
          true};
}

std::vector<std::size_t> unclosed_brackets(std::string_view text, std::size_t at) {
  std::vector<std::size_t> open;
  for (; at < text.size(); ++at) {
    if (text[at] == '\\')
      ++at;  // what follows is either escaped or no bracket
    else if (text[at] == '(')
      open.push_back(at);
    else if (text[at] == ')' && !open.empty())
      open.pop_back();
  }
  return open;
}

std::size_t parse_brackets(std::string_view text, std::size_t at, ForestBuilder& builder) {
  if (at >= text.size() || text[at] != '(')
    throw SyntaxError{at, "expected a tree, starting with \"(\""};
  const std::size_t start = at;
  std::string buffer;
  do {
    at = skip_space(text, at);
    if (at == text.size()) throw unclosed(start, builder.depth());
    if (text[at] == '(') {
      at = skip_space(text, at + 1);
      builder.open(read_token(text, at, buffer));
    } else if (text[at] == ')') {
      ++at;
      builder.close();
    } else {
      builder.leaf(read_token(text, at, buffer));
    }
  } while (builder.depth() > 0);
  return at;
}

std::size_t parse_inex(std::string_view text, std::size_t at, ForestBuilder& builder) {
  const std::size_t start = at;
  std::string buffer;
  do {
    at = skip_space(text, at);
    if (at == text.size()) throw unclosed(start, builder.depth());
    if (text[at] == ')' && builder.depth() > 0) {
      ++at;
      builder.close();
      continue;
    }
    const std::size_t token_start = at;
    const auto token = read_token(text, at, buffer);
    if (token == "$" && builder.depth() > 0) continue;
    if (token.empty() || at == text.size() || text[at] != '(')
      throw SyntaxError{token_start, "expected label(children), or label($) for a leaf"};
    ++at;
    builder.open(token);
  } while (builder.depth() > 0);
  return at;
}

Forest parse_strings(std::span<const std::string_view> strings) {
  ForestBuilder builder;
  std::string buffer;
  for (std::size_t item = 0; item < strings.size(); ++item) {
    if (item % 1024 == 0) checkpoint();
    const std::string_view text = strings[item];
    try {
      std::size_t at = skip_space(text, 0);
      if (at < text.size() && !ends_token(text[at]))
        builder.leaf(read_token(text, at, buffer));
      else
        at = parse_brackets(text, at, builder);
      at = skip_space(text, at);
      if (at < text.size())
        throw SyntaxError{at, "text follows the tree; write one tree, like (S (NP a) (VP b))"};
    } catch (const SyntaxError& error) {
      const auto characters = std::ranges::count_if(text.substr(0, error.position),
                                                    [](char c) { return (c & 0xC0) != 0x80; });
      throw std::invalid_argument("string " + std::to_string(item) + ", position " +
                                  std::to_string(characters) + ": " + error.cause);
    }
    builder.end_item();
  }
  return builder.finish();
}

std::string to_brackets(const Forest& forest, Id root) {
  std::string text;
  bool label_expected = true;  // where a bare leaf would be read as a label
  const auto enter = [&](Id node) {
    const auto label = unmarked(forest.labels[forest.node_labels[node]]);
    const bool is_bare = forest.children(node).empty() && !label.empty() && !label_expected;
    if (!text.empty()) text += ' ';
    if (!is_bare) text += '(';
    for (char c : label) {
      if (needs_escape(c)) text += '\\';
      text += c;
    }
    label_expected = label.empty();
    return !is_bare;
  };
  walk(forest, root, enter, [&](Id) {
    text += ')';
    label_expected = false;
  });
  return text;
}

}  // namespace pysom
