#include "trees/forest/forest.hpp"

#include "bindings/arrays.hpp"
#include "trees/forest/brackets.hpp"
#include "trees/forest/collapse.hpp"
#include "trees/forest/joining.hpp"
#include "trees/forest/paths.hpp"
#include "trees/forest/text.hpp"
#include "trees/readers/records.hpp"

namespace pysom::bindings {
namespace {

py::dict to_arrays(py::object self) {
  const auto& forest = self.cast<const Forest&>();
  return py::dict("label_bytes"_a = view_of(forest.labels.bytes, self).attr("view")("uint8"),
                  "label_offsets"_a = view_of(forest.labels.offsets, self),
                  "node_labels"_a = view_of(forest.node_labels, self),
                  "child_offsets"_a = view_of(forest.child_offsets, self),
                  "child_ids"_a = view_of(forest.child_ids, self),
                  "item_offsets"_a = view_of(forest.counts.offsets, self),
                  "item_nodes"_a = view_of(forest.counts.columns, self),
                  "item_counts"_a = view_of(forest.counts.values, self));
}

Forest from_arrays(const py::dict& arrays) {
  Forest forest;
  const In<std::uint8_t> bytes(arrays["label_bytes"]);
  forest.labels.bytes.assign(bytes.data(), bytes.data() + bytes.size());
  forest.labels.offsets = vector_of<Index>(arrays["label_offsets"]);
  forest.node_labels = vector_of<Id>(arrays["node_labels"]);
  forest.child_offsets = vector_of<Index>(arrays["child_offsets"]);
  forest.child_ids = vector_of<Id>(arrays["child_ids"]);
  forest.counts.offsets = vector_of<Index>(arrays["item_offsets"]);
  forest.counts.columns = vector_of<Id>(arrays["item_nodes"]);
  forest.counts.values = vector_of<double>(arrays["item_counts"]);
  forest.validate_and_hash();
  return forest;
}

// Vertices are listed children first, item after item; children are positions in that list.
Forest from_vertices(const std::vector<std::string_view>& labels, In<Index> child_offsets,
                     In<Id> children, In<Index> item_offsets) {
  py::gil_scoped_release release;
  const auto offsets = span_of(child_offsets), items = span_of(item_offsets);
  require(offsets.size() == labels.size() + 1, "each vertex needs a list of children");
  require_offsets(offsets, children.size());
  require_offsets(items, std::ssize(labels));
  ForestBuilder builder;
  std::vector<Id> nodes, below;
  for (std::size_t item = 0; item + 1 < items.size(); ++item) {
    require(items[item] < items[item + 1], "an item has no vertices");
    for (Index vertex = items[item]; vertex < items[item + 1]; ++vertex) {
      below.clear();
      for (Id child :
           span_of(children).subspan(offsets[vertex], offsets[vertex + 1] - offsets[vertex])) {
        require(child >= items[item] && child < vertex, "a child must come before its parent");
        below.push_back(nodes[child]);
      }
      nodes.push_back(builder.vertex(builder.label(labels[vertex]), below));
    }
    builder.end_item();
  }
  return builder.finish();
}

// Each part is copied while threads may still be reading the next ones.
py::object join_as_they_come(py::iterable parts) {
  ForestBuilder builder;
  const auto append = [&](py::handle part) {
    const auto& forest = part.cast<const Forest&>();
    py::gil_scoped_release release;
    builder.append(forest, all_items(forest));
  };
  py::object first;
  Index count = 0;
  for (py::handle part : parts) {
    if (++count == 1) first = py::reinterpret_borrow<py::object>(part);
    if (count == 2) append(first);
    if (count >= 2) append(part);
  }
  return count == 1 ? first : py::cast(builder.finish());
}

py::list texts_below(const Forest& forest, In<Id> nodes, In<std::uint8_t> is_word,
                     In<std::uint8_t> is_silent) {
  require_ids(span_of(nodes), forest.n_subtrees(), "a subtree is out of range");
  require(is_word.size() == forest.labels.size() && is_silent.size() == is_word.size(),
          "each label needs its flags");
  py::list texts;
  for (Id node : span_of(nodes))
    texts.append(text_below(forest, node, span_of(is_word), span_of(is_silent)));
  return texts;
}

py::dict paths_of(const Forest& forest, In<std::uint8_t> text_labels, std::uint8_t typing,
                  const std::vector<std::string_view>& types, int most_levels) {
  Paths found = without_gil(
      [&] { return find_paths(forest, span_of(text_labels), Typing(typing), types, most_levels); });
  const auto array = [](auto& values) { return to_array(std::move(values)); };
  return py::dict("parents"_a = array(found.parents), "names"_a = array(found.names),
                  "steps"_a = array(found.steps), "levels"_a = array(found.levels),
                  "keys"_a = array(found.keys), "places"_a = array(found.places),
                  "links"_a = array(found.links), "texts"_a = to_list(found.texts),
                  "shapes"_a = array(found.shapes), "offsets"_a = array(found.offsets),
                  "paths"_a = array(found.paths), "lacking"_a = array(found.lacking),
                  "fewest"_a = array(found.fewest), "most"_a = array(found.most));
}

py::list release_vectors(RecordBlock& block) {
  py::list vectors;
  for (VectorRows& each : std::exchange(block.vectors, {}))
    vectors.append(
        py::make_tuple(each.name, to_scipy(std::move(each.values)), to_list(each.columns)));
  return vectors;
}

void register_records(py::module_& module) {
  py::class_<RecordBlock>(module, "RecordBlock")
      .def("release_trees", [](RecordBlock& block) { return std::exchange(block.trees, {}); })
      .def("release_vectors", &release_vectors)
      .def_property_readonly("tree_names",
                             [](const RecordBlock& block) { return to_list(block.tree_names); })
      .def_property_readonly("tree_records",
                             array_property<RecordBlock>(&RecordBlock::tree_records))
      .def_property_readonly("tree_name_ids",
                             array_property<RecordBlock>(&RecordBlock::tree_name_ids))
      .def_readonly("heads", &RecordBlock::heads)
      .def_readonly("are_marked", &RecordBlock::are_marked)
      .def_readonly("lines", &RecordBlock::lines)
      .def_readonly("errors", &RecordBlock::errors)
      .def_readonly("consumed", &RecordBlock::consumed)
      .def_readonly("next_line", &RecordBlock::next_line);
  module.def("parse_records", [](std::string_view text, std::vector<FieldChoice> choices,
                                 Index first_line, bool is_last_block, bool skip_errors) {
    return without_gil(
        [&] { return parse_records(text, {choices, first_line, is_last_block, skip_errors}); });
  });
  module.def("hash_strings", [](const std::string& salt, const std::vector<std::string>& strings) {
    std::vector<Hash> hashes;
    for (const auto& text : strings) hashes.push_back(combine(hash_bytes(salt), hash_bytes(text)));
    return to_array(std::move(hashes));
  });
}

}  // namespace

void register_forest(py::module_& module) {
  const auto no_gil = py::call_guard<py::gil_scoped_release>();
  py::class_<Forest, std::shared_ptr<Forest>>(module, "Forest")
      .def(py::init(&from_arrays))
      .def(py::pickle(&to_arrays, &from_arrays))
      .def_static("from_capsule",
                  [](py::capsule capsule) {
                    require(capsule.name() && std::string_view(capsule.name()) == "pysom.Forest",
                            "not a Forest");
                    return std::exchange(*capsule.get_pointer<Forest>(), {});
                  })
      .def_static("from_vertices", &from_vertices)
      .def_static("from_cells", &from_cells, no_gil)
      .def("texts", &texts_below)
      .def_static(
          "from_strings",
          [](const std::vector<std::string_view>& strings) { return parse_strings(strings); },
          no_gil)
      .def_static("concatenate", &join_as_they_come)
      .def("__len__", &Forest::size)
      .def("arrays", &to_arrays)
      .def("labels",
           [](const Forest& forest) {
             py::list labels(forest.labels.size());
             for (Index id = 0; id < forest.labels.size(); ++id)
               labels[id] = py::cast(unmarked(forest.labels[id]));
             return labels;
           })
      .def("text_labels",
           [](const Forest& forest) {
             py::array_t<bool> are_text(forest.labels.size());
             for (Index id = 0; id < forest.labels.size(); ++id)
               are_text.mutable_data()[id] = is_text(forest.labels[id]);
             return are_text;
           })
      .def("without_text_marks", &without_text_marks, no_gil)
      .def_property_readonly("node_hashes", array_property<Forest>(&Forest::node_hashes))
      .def_property_readonly("label_hashes",
                             array_property<Forest>([](const Forest& forest) -> const auto& {
                               return forest.labels.hashes;
                             }))
      .def("counts",
           [](py::object self) { return view_of(self.cast<const Forest&>().counts, self); })
      .def("take",
           [](const Forest& forest, In<Index> items) {
             return without_gil([&] { return take(forest, span_of(items)); });
           })
      .def("join_trees",
           [](const Forest& trees, In<Id> table) {
             const auto view = matrix_of(table);
             return without_gil([&] { return join_trees(trees, view); });
           })
      .def("pick_tree", &pick_tree, no_gil)
      .def("are_empty",
           [](const Forest& forest) {
             py::array_t<bool> are_empty(forest.size());
             for (Index item = 0; item < forest.size(); ++item)
               are_empty.mutable_data()[item] = is_empty_tree(forest, item);
             return are_empty;
           })
      .def("collapse", &collapse, no_gil)
      .def("first_equal_items",
           [](const Forest& forest) { return to_array(first_equal_items(forest)); })
      .def("unfolded_sizes", [](const Forest& forest) { return to_array(unfolded_sizes(forest)); })
      .def("to_strings", [](const Forest& forest, In<Id> nodes) {
        require_ids(span_of(nodes), forest.n_subtrees(), "a subtree is out of range");
        std::vector<std::string> strings;
        for (Id node : span_of(nodes)) strings.push_back(to_brackets(forest, node));
        return strings;
      });
  module.def("find_paths", &paths_of);
  register_records(module);
}

}  // namespace pysom::bindings
