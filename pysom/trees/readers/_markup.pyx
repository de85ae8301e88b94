# cython: language_level=3, boundscheck=False, wraparound=False
# distutils: language = c++
"""Turns documents that lxml has parsed into a Forest, without the GIL."""

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libc.stdio cimport FILE, fclose, ferror, fopen, fread, setbuf
from libc.string cimport strlen
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.string cimport string
from libcpp.vector cimport vector
from lxml.includes cimport etreepublic, tree


cdef extern from "<string_view>" namespace "std" nogil:
    cdef cppclass string_view:
        string_view()
        string_view(const char*, size_t)


cdef extern from "trees/forest/forest.hpp" namespace "pysom" nogil:
    cdef cppclass Forest:
        Forest()

    cdef cppclass ForestBuilder:
        ForestBuilder()
        void open(string_view) except +
        void close() except +
        void text_leaf(string_view) except +
        void words(string_view) except +
        void end_item() except +


cdef extern from *:
    """
    static pysom::Forest* finish_on_heap(pysom::ForestBuilder& builder) {
      return new pysom::Forest(builder.finish());
    }
    """
    Forest* finish_on_heap(ForestBuilder&) except + nogil


etreepublic.import_lxml__etree()


cdef inline string_view view(const string& text) noexcept nogil:
    return string_view(text.data(), text.size())


cdef int append_name(string& out, tree.xmlNs* namespace, const unsigned char* name) except -1 nogil:
    """Append {uri}name, which does not depend on the prefix."""
    if namespace != NULL and namespace.href != NULL and namespace.href[0] != 0:
        out.append(b"{").append(<const char*>namespace.href).append(b"}")
    out.append(<const char*>name)
    return 0


def read_small_files(list paths, size_t limit):
    """Return each file's bytes, or None if it is unreadable or has ``limit`` bytes or more.

    Python's own reading takes the GIL back after every system call, which stalls other threads.
    """
    cdef vector[string] names = paths
    cdef vector[string] contents = vector[string](names.size())
    cdef vector[char] buffer = vector[char](limit)
    cdef FILE* file
    cdef size_t i, size
    with nogil:
        for i in range(names.size()):
            file = fopen(names[i].c_str(), b"rb")
            if file != NULL:
                setbuf(file, NULL)  # a buffer would cost a system call
                size = fread(buffer.data(), 1, limit, file)
                if size < limit and not ferror(file):
                    contents[i].assign(buffer.data(), size)
                fclose(file)
    return [None if contents[i].empty() else bytes(contents[i]) for i in range(names.size())]


cdef void free_forest(object capsule) noexcept:
    cdef Forest* forest = <Forest*>PyCapsule_GetPointer(capsule, b"pysom.Forest")
    del forest


cdef class Builder:
    """Collects elements as the items of one Forest. One thread uses it at a time."""

    cdef ForestBuilder builder
    cdef bint reads_text, reads_attributes
    cdef string hidden, label, text
    cdef vector[pair[string, string]] attributes

    def __init__(self, bint text, bint attributes, str class_attribute):
        self.reads_text = text
        self.reads_attributes = attributes
        if class_attribute is not None:
            self.hidden = ("@" + class_attribute).encode()

    def add(self, list elements):
        cdef vector[tree.xmlNode*] roots
        cdef etreepublic._Element element
        cdef tree.xmlNode* root
        for element in elements:
            if element is None or element._c_node == NULL:
                raise TypeError("expected an element")
            roots.push_back(element._c_node)
        with nogil:
            for root in roots:
                self.add_tree(root)

    def finish(self):
        """Return a capsule for ``_core.Forest.from_capsule``."""
        return PyCapsule_New(finish_on_heap(self.builder), b"pysom.Forest", free_forest)

    cdef int add_tree(self, tree.xmlNode* root) except -1 nogil:
        cdef tree.xmlNode* node = root
        while True:
            if node.type == tree.XML_ELEMENT_NODE:
                self.open_element(node, node == root)
                if node.children != NULL:
                    node = node.children
                    continue
                self.builder.close()
            elif self.reads_text and node.content != NULL and (
                node.type == tree.XML_TEXT_NODE or node.type == tree.XML_CDATA_SECTION_NODE
            ):
                # Comments and CDATA sections may stand inside a word.
                self.text.append(<const char*>node.content)
            while node != root and node.next == NULL:
                node = node.parent
                self.add_words()
                self.builder.close()
            if node == root:
                self.builder.end_item()
                return 0
            node = node.next

    cdef int open_element(self, tree.xmlNode* node, bint is_root) except -1 nogil:
        self.add_words()
        if node.ns == NULL:
            self.builder.open(string_view(<const char*>node.name, strlen(<const char*>node.name)))
        else:
            self.label.clear()
            append_name(self.label, node.ns, node.name)
            self.builder.open(view(self.label))
        if self.reads_attributes and node.properties != NULL:
            self.add_attributes(node.properties, is_root)
        return 0

    cdef int add_attributes(self, tree.xmlAttr* attribute, bint is_root) except -1 nogil:
        cdef tree.xmlNode* part
        cdef size_t i
        self.attributes.clear()
        while attribute != NULL:
            self.label.assign(b"@")
            append_name(self.label, attribute.ns, attribute.name)
            # The class must not be among the features that predict it.
            if not (is_root and self.label == self.hidden):
                self.attributes.push_back(pair[string, string](self.label, string()))
                part = attribute.children
                while part != NULL:
                    if part.content != NULL:
                        self.attributes.back().second.append(<const char*>part.content)
                    part = part.next
            attribute = attribute.next
        # XML gives the order of attributes no meaning.
        sort(self.attributes.begin(), self.attributes.end())
        for i in range(self.attributes.size()):
            self.builder.open(view(self.attributes[i].first))
            if not self.attributes[i].second.empty():
                self.builder.text_leaf(view(self.attributes[i].second))
            self.builder.close()
        return 0

    cdef int add_words(self) except -1 nogil:
        if not self.text.empty():
            self.builder.words(view(self.text))
            self.text.clear()
        return 0
