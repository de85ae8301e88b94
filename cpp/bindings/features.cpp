#include "bindings/arrays.hpp"
#include "trees/features/patterns.hpp"
#include "trees/features/scaling.hpp"
#include "trees/features/spreading.hpp"

namespace pysom::bindings {
namespace {

using Characters = std::unordered_map<std::uint32_t, std::pair<Letter, std::string>>;

Content make_content(std::shared_ptr<Forest> forest, In<std::uint8_t> text_labels,
                     const Characters& characters) {
  require(bool(forest), "expected a Forest");
  Alphabet alphabet;
  for (const auto& [point, character] : characters)
    alphabet[point] = {character.first, character.second};
  return without_gil([&] { return Content(forest, span_of(text_labels), alphabet); });
}

py::array unmarked_label_hashes(const Forest& forest) {
  std::vector<Hash> hashes;
  for (Index id = 0; id < forest.labels.size(); ++id)
    hashes.push_back(hash_bytes(unmarked(forest.labels[id])));
  return to_array(std::move(hashes));
}

py::tuple count(const Content& content, Pattern pattern) {
  Occurrences found = without_gil([&] { return find_patterns(content, pattern, false); });
  auto counts =
      without_gil([&] { return count_patterns(content.forest(), found, is_of_roots(pattern)); });
  return py::make_tuple(to_scipy(std::move(counts)), to_array(std::move(found.keys)));
}

py::tuple trace(const Content& content, Pattern pattern) {
  Occurrences found = without_gil([&] { return find_patterns(content, pattern, true); });
  return py::make_tuple(to_array(std::move(found.offsets)), to_array(std::move(found.patterns)),
                        to_array(std::move(found.owners)), to_array(std::move(found.parts)),
                        is_of_roots(pattern));
}

py::tuple skeleton(const Content& content) {
  Skeleton result = without_gil([&] { return content.skeleton(); });
  return py::make_tuple(std::make_shared<Forest>(std::move(result.forest)),
                        to_array(std::move(result.nodes)));
}

struct OwnedBlock {
  SparseIn<float> counts;
  In<float> factors;
  ScaledBlock block;

  OwnedBlock(const py::object& matrix, Damping damping, float repeats, In<float> column_factors,
             float length)
      : counts(matrix),
        factors(std::move(column_factors)),
        block{counts.view, damping, repeats, span_of(factors), length} {}
};

std::vector<ScaledBlock> blocks_of(const py::list& owned) {
  std::vector<ScaledBlock> blocks;
  for (py::handle block : owned) blocks.push_back(block.cast<const OwnedBlock&>().block);
  return blocks;
}

template <class T>
py::object spread(const py::object& counts, const py::object& spread_matrix, int threads) {
  const SparseIn<double> left(counts), right(spread_matrix);
  return to_scipy(without_gil([&] { return spread_counts<T>(left.view, right.view, threads); }));
}

void register_scaling(py::module_& module) {
  py::enum_<Damping>(module, "Damping")
      .value("log", Damping::kLog)
      .value("root", Damping::kRoot)
      .value("linear", Damping::kLinear);
  py::class_<OwnedBlock>(module, "ScaledBlock")
      .def(py::init<const py::object&, Damping, float, In<float>, float>());
  module.def("scale_blocks", [](const py::list& owned, int threads) {
    const auto blocks = blocks_of(owned);
    return to_scipy(without_gil([&] { return scale_blocks(blocks, threads); }));
  });
  module.def("packed_grams", [](const py::list& owned) {
    const auto scalings = blocks_of(owned);
    return to_array(without_gil([&] { return packed_grams(scalings); }));
  });
  module.def("spread_counts", &spread<double>);
  module.def("spread_counts_float32", &spread<float>);
}

}  // namespace

void register_features(py::module_& module) {
  register_scaling(module);
  py::enum_<Letter>(module, "Letter")
      .value("gap", Letter::kGap)
      .value("lower", Letter::kLower)
      .value("upper", Letter::kUpper)
      .value("digit", Letter::kDigit)
      .value("unspaced", Letter::kUnspaced)
      .value("accent", Letter::kAccent)
      .value("sign", Letter::kSign);
  py::enum_<Pattern>(module, "Pattern")
      .value("labels", Pattern::kLabels)
      .value("paths", Pattern::kPaths)
      .value("siblings", Pattern::kSiblings)
      .value("shapes", Pattern::kShapes)
      .value("words", Pattern::kWords)
      .value("placed_words", Pattern::kPlacedWords)
      .value("deep_words", Pattern::kDeepWords)
      .value("word_pairs", Pattern::kWordPairs)
      .value("phrases", Pattern::kPhrases)
      .value("fragments", Pattern::kFragments)
      .value("top", Pattern::kTop)
      .value("ends", Pattern::kEnds);
  module.def("characters_beyond_ascii",
             [](const Forest& forest) { return characters_beyond_ascii(forest.labels); });
  module.def("unmarked_label_hashes", &unmarked_label_hashes);
  py::class_<Content>(module, "Content")
      .def(py::init(&make_content))
      .def("words", [](const Content& content) { return to_list(content.vocabulary()); })
      .def("count", &count)
      .def("trace", &trace)
      .def("skeleton", &skeleton);
}

}  // namespace pysom::bindings
