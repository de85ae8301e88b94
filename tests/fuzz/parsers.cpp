// libFuzzer on the core's parsers. PYSOM_FUZZ names one: trees or gml.

#include <cstdlib>

#include "graphs/readers/gml.hpp"
#include "trees/forest/brackets.hpp"
#include "trees/forest/collapse.hpp"
#include "trees/readers/tree_file.hpp"

namespace {

using namespace pysom;

void fuzz_trees(std::string_view text, unsigned flags) {
  TreeFileOptions options;
  options.skip_errors = flags & 1, options.is_last_block = flags & 2;
  if (flags & 4)
    options.tree_position = flags >> 6;
  else if (flags & 8)
    options.tree_name = "a";
  Forest forest = parse_tree_file(text, options).forest;
  forest.validate_and_hash();
  collapse(forest).validate_and_hash();
  for (Index item = 0; item < forest.size(); ++item) {
    const std::string written = to_brackets(forest, forest.root(item));
    const std::string_view views[] = {written};
    const Forest again = parse_strings(views);
    if (again.node_hashes[again.root(0)] != forest.node_hashes[forest.root(item)]) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string_view target = std::getenv("PYSOM_FUZZ");
  if (size == 0) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  try {
    if (target == "trees")
      fuzz_trees(text, data[0]);
    else
      parse_gml(text);
  } catch (const GraphSyntaxError&) {
  }
  return 0;
}
