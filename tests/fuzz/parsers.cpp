// libFuzzer on the core's parsers. PYSOM_FUZZ names one of the targets at the end of this file.

#include <cstdlib>

#include "files/cells.hpp"
#include "files/xml_cutter.hpp"
#include "graphs/readers/gml.hpp"
#include "graphs/readers/xml_graph.hpp"
#include "trees/forest/brackets.hpp"
#include "trees/forest/collapse.hpp"
#include "trees/readers/conllu.hpp"
#include "trees/readers/html.hpp"
#include "trees/readers/json.hpp"
#include "trees/readers/records.hpp"

namespace {

using namespace pysom;

void fuzz_trees(std::string_view text, unsigned flags) {
  if (text.find(kTextMark) != text.npos) return;  // UTF-8 never has it
  RecordOptions options;
  options.skip_errors = flags & 1;
  options.is_last_block = flags & 2;
  if (flags & 4) options.choices.emplace_back(Index(flags >> 6));
  if (flags & 8) options.choices.emplace_back("a");
  RecordBlock block = parse_records(text, options);
  for (auto& vectors : block.vectors) vectors.values.view().validate();
  Forest& forest = block.trees;
  forest.validate_and_hash();
  collapse(forest).validate_and_hash();
  for (Index item = 0; item < forest.size(); ++item) {
    const std::string written = to_brackets(forest, forest.root(item));
    const std::string_view views[] = {written};
    const Forest again = parse_strings(views);
    if (again.node_hashes[again.root(0)] != forest.node_hashes[forest.root(item)]) std::abort();
  }
}

void fuzz_conllu(std::string_view text, unsigned flags) {
  ConlluParser parser(flags & 1, flags & 2, {"kind"});
  parser.feed(text);
  parser.end_sentence();
  parser.release().forest.validate_and_hash();
}

// However the stream is parted into blocks, the pieces are the same.
void fuzz_cutter(std::string_view text, unsigned flags) {
  const auto pieces = [&](std::size_t block) {
    XmlCutter cutter({"r"}, 1);
    std::string all;
    for (std::size_t at = 0; at < text.size() + block; at += block)
      for (const XmlPiece& piece : cutter.feed(text.substr(std::min(at, text.size()), block)))
        all += std::to_string(piece.first_line) + piece.text;
    return all;
  };
  if (pieces(1 + flags % 16) != pieces(text.size() + 1)) std::abort();
}

// However the text is parted into blocks, the records are the same.
void fuzz_json(std::string_view text, unsigned flags) {
  if (text.find(kTextMark) != text.npos || text.find('\0') != text.npos) return;
  JsonOptions options{{}, {"k", "a.b"}, true, bool(flags & 1), bool(flags & 2), bool(flags & 4)};
  if (flags & 8) options.keys = {"r"};
  const auto trees = [&](std::size_t block) {
    JsonParser parser(options);
    ForestBuilder builder;
    for (std::size_t at = 0; at < text.size(); at += block) {
      const JsonRecords records = parser.feed(text.substr(at, block), at + block >= text.size());
      add_json(builder, records, true);
      if (records.is_stopped) break;
    }
    Forest forest = builder.finish();
    forest.validate_and_hash();
    return forest.node_hashes;
  };
  if (trees(1 + flags / 16) != trees(text.size())) std::abort();
}

void fuzz_html(std::string_view text, unsigned flags) {
  if (text.find(kTextMark) != text.npos || check_html_limits(text).first) return;
  ForestBuilder builder;
  add_html(builder, "<p>" + std::string(text), flags & 1, flags & 2);
  builder.finish().validate_and_hash();
}

void fuzz_cells(std::string_view text, unsigned flags) {
  CellSplitter splitter(", \t\r"[flags % 4], flags / 4 % 3);
  for (const auto half : {text.substr(0, text.size() / 2), text.substr(text.size() / 2)})
    if (!splitter.feed(std::string(half) + "\n", text.size())) return;
  if (splitter.ends.back() > std::ssize(splitter.bytes)) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string_view target = std::getenv("PYSOM_FUZZ");
  if (size == 0) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  try {
    if (target == "trees")
      fuzz_trees(text, data[0]);
    else if (target == "conllu")
      fuzz_conllu(text, data[0]);
    else if (target == "cutter")
      fuzz_cutter(text, data[0]);
    else if (target == "json")
      fuzz_json(text, data[0]);
    else if (target == "html")
      fuzz_html(text, data[0]);
    else if (target == "cells")
      fuzz_cells(text, data[0]);
    else if (target == "graphml")
      parse_xml_graph(text);
    else
      parse_gml(text);
  } catch (const GraphSyntaxError&) {
  }
  return 0;
}
