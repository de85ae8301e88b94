# Elements of XML that lxml has parsed. The walk does not hold the GIL.

from libc.string cimport strlen
from libcpp.algorithm cimport sort
from lxml.includes cimport etreepublic, tree

etreepublic.import_lxml__etree()


cdef int append_name(string& out, tree.xmlNs* namespace, const unsigned char* name) except -1 nogil:
    """Append {uri}name, which does not depend on the prefix."""
    if namespace != NULL and namespace.href != NULL and namespace.href[0] != 0:
        out.append(b"{").append(<const char*>namespace.href).append(b"}")
    out.append(<const char*>name)
    return 0


# Small documents wait until they have this many bytes together, since handing the GIL over for each
# would cost more than walking it.
cdef size_t WAITING_BYTES = 1 << 16


def add_markup(Builder builder not None, list elements, size_t size, bint text, bint attributes):
    """Add a tree for each element of a document of ``size`` bytes. A builder has one set of options."""
    if builder.markup is None:
        builder.markup = MarkupWalk(text, attributes)
    builder.markup.waiting += elements
    builder.markup.waiting_bytes += size
    if builder.markup.waiting_bytes >= WAITING_BYTES:
        builder.markup.flush(&builder.trees)


cdef class MarkupWalk:
    cdef ForestBuilder* trees
    cdef bint reads_text, reads_attributes
    cdef list waiting
    cdef size_t waiting_bytes
    cdef string label, text
    cdef vector[pair[string, string]] attributes

    def __init__(self, bint text, bint attributes):
        self.reads_text = text
        self.reads_attributes = attributes
        self.waiting = []

    cdef int flush(self, ForestBuilder* trees) except -1:
        cdef vector[tree.xmlNode*] roots
        cdef etreepublic._Element element
        cdef tree.xmlNode* root
        for element in self.waiting:
            if element is None or element._c_node == NULL:
                raise TypeError("expected an element")
            roots.push_back(element._c_node)
        self.trees = trees
        with nogil:
            for root in roots:
                self.add_tree(root)
        self.waiting, self.waiting_bytes = [], 0
        return 0

    cdef int add_tree(self, tree.xmlNode* root) except -1 nogil:
        cdef tree.xmlNode* node = root
        while True:
            if node.type == tree.XML_ELEMENT_NODE:
                self.open_element(node)
                if node.children != NULL:
                    node = node.children
                    continue
                self.trees.close()
            elif self.reads_text and node.content != NULL and (
                node.type == tree.XML_TEXT_NODE or node.type == tree.XML_CDATA_SECTION_NODE
            ):
                # Comments and CDATA sections may stand inside a word.
                self.text.append(<const char*>node.content)
            while node != root and node.next == NULL:
                node = node.parent
                self.add_words()
                self.trees.close()
            if node == root:
                self.trees.end_item()
                return 0
            node = node.next

    cdef int open_element(self, tree.xmlNode* node) except -1 nogil:
        cdef const char* name = <const char*>node.name
        self.add_words()
        if node.ns == NULL:
            self.trees.open(string_view(name, strlen(name)))
        else:
            self.label.clear()
            append_name(self.label, node.ns, node.name)
            self.trees.open(view(self.label))
        if self.reads_attributes and node.properties != NULL:
            self.add_attributes(node.properties)
        return 0

    cdef int add_attributes(self, tree.xmlAttr* attribute) except -1 nogil:
        cdef tree.xmlNode* part
        cdef size_t i
        self.attributes.clear()
        while attribute != NULL:
            self.label.assign(b"@")
            append_name(self.label, attribute.ns, attribute.name)
            self.attributes.push_back(pair[string, string](self.label, string()))
            part = attribute.children
            while part != NULL:
                if part.content != NULL:
                    self.attributes.back().second.append(<const char*>part.content)
                part = part.next
            attribute = attribute.next
        # The order of attributes has no meaning.
        sort(self.attributes.begin(), self.attributes.end())
        for i in range(self.attributes.size()):
            self.trees.attribute(view(self.attributes[i].first), view(self.attributes[i].second))
        return 0

    cdef int add_words(self) except -1 nogil:
        if not self.text.empty():
            self.trees.words(view(self.text))
            self.text.clear()
        return 0
