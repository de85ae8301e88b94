#include "graphs/readers/xml_graph.hpp"

#include "common/parallel.hpp"
#include "graphs/readers/xml_tokens.hpp"

namespace pysom {
namespace {

class Walk {
 public:
  explicit Walk(std::string_view text) : tokens_(text) {}

  XmlGraph run() && {
    using Kind = XmlTokens::Kind;
    Index count = 0;
    for (Kind kind; (kind = tokens_.next()) != Kind::finish;) {
      if (++count % 65536 == 0) checkpoint();
      if (kind == Kind::start) start(tokens_.name());
      if (kind == Kind::end && !open_.empty() && open_.back().depth > tokens_.depth())
        open_.pop_back();
    }
    return std::move(xml_);
  }

 private:
  struct Record {
    RecordTable* table;
    Id id;
    Index depth;
  };
  struct Field {
    std::string_view name;
    Id key;
  };

  std::vector<Field> fields(std::initializer_list<std::string_view> names) {
    std::vector<Field> found;
    for (const std::string_view name : names) found.push_back({name, key_of('@', name)});
    return found;
  }

  Id key_of(char mark, std::string_view name) {
    key_.assign(1, mark);
    return xml_.keys.intern(key_.append(name));
  }

  void start(std::string_view name) {
    if (name == "key" || name == "attribute") {
      open(xml_.declarations, declaration_fields_);
      if (!declared_class_.empty()) add(key_of('@', "for"), declared_class_);
    } else if (name == "attributes") {
      declared_class_ = tokens_.attribute("class").value_or("");
    } else if (open_.empty()) {
      if (name == "graph") open(xml_.graphs, graph_fields_);
    } else if (name == "edge") {
      open(xml_.edges, edge_fields_);
    } else if (name == "node") {
      open(xml_.nodes, node_fields_);
    } else if (name == "data") {
      read_value(key_of('=', tokens_.attribute("key").value_or("")));
    } else if (name == "default") {
      read_value(xml_.keys.intern("default"));
    } else if (name == "attvalue" || name == "att") {  // the latter is Cytoscape's, in XGMML
      read_attribute_value();
    } else if (name == "port" || name == "graph") {
      open_.push_back({nullptr, 0, tokens_.depth()});  // its data are not the node's
    } else if (name == "hyperedge") {
      throw GraphSyntaxError{tokens_.line(), "hyperedges cannot be read as edges"};
    }
  }

  void open(RecordTable& table, const std::vector<Field>& fields) {
    open_.push_back({&table, table.start(tokens_.line()), tokens_.depth()});
    for (const Field& field : fields)
      if (const auto value = tokens_.attribute(field.name)) add(field.key, *value);
  }

  void add(Id key, std::string_view value) {
    const Record& record = open_.back();
    if (record.table) record.table->add(record.id, key, xml_.values.intern(value));
  }

  void read_attribute_value() {
    for (const std::string_view name : {"for", "name", "id"}) {
      if (const auto id = tokens_.attribute(name)) {
        const Id key = key_of('=', *id);
        if (const auto value = tokens_.attribute("value")) add(key, *value);
        return;
      }
    }
  }

  // An element that holds others is a drawing, of which only the first label is wanted.
  void read_value(Id key) {
    using Kind = XmlTokens::Kind;
    const Index depth = tokens_.depth();
    Index wanted_depth = depth;
    bool has_label = false;
    value_.clear();
    while (tokens_.depth() >= depth) {
      const Kind kind = tokens_.next();
      if (kind == Kind::text && tokens_.depth() == wanted_depth) value_ += tokens_.text();
      if (kind == Kind::end && tokens_.depth() < wanted_depth && has_label) wanted_depth = -1;
      if (kind == Kind::start && !has_label) {
        has_label = tokens_.name() == "NodeLabel";
        wanted_depth = has_label ? tokens_.depth() : -1;
        value_.clear();
      }
    }
    if (has_label) key = xml_.keys.intern("drawn");
    if (!value_.empty()) add(key, value_);
  }

  XmlTokens tokens_;
  XmlGraph xml_;
  std::vector<Record> open_;
  std::string key_, value_, declared_class_;
  const std::vector<Field> graph_fields_ = fields({"edgedefault", "defaultedgetype"});
  const std::vector<Field> node_fields_ = fields({"id", "label"});
  const std::vector<Field> edge_fields_ = fields({"source", "target", "weight"});
  const std::vector<Field> declaration_fields_ =
      fields({"id", "for", "attr.name", "attr.type", "title", "type"});
};

}  // namespace

XmlGraph parse_xml_graph(std::string_view text) { return Walk(text).run(); }

}  // namespace pysom
