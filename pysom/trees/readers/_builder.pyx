# cython: language_level=3, boundscheck=False, wraparound=False
# distutils: language = c++
"""Walks that turn what other libraries have parsed into a Forest. Each has a file of its own."""

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libc.stdint cimport int64_t
from libcpp.memory cimport unique_ptr
from libcpp.pair cimport pair
from libcpp.string cimport string
from libcpp.vector cimport vector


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
        void leaf(string_view) except +
        void attribute(string_view, string_view) except +
        void words(string_view) except +
        void end_item() except +


cdef extern from "trees/readers/html.hpp" namespace "pysom" nogil:
    pair[int64_t, string] check_html_limits(string_view) except +
    void add_html(ForestBuilder&, string_view, bint, bint) except +


cdef extern from *:
    """
    static pysom::Forest* finish_on_heap(pysom::ForestBuilder& builder) {
      return new pysom::Forest(builder.finish());
    }
    """
    Forest* finish_on_heap(ForestBuilder&) except + nogil


cdef inline string_view view(const string& text) noexcept nogil:
    return string_view(text.data(), text.size())


cdef inline string_view view_bytes(bytes text):
    return string_view(<const char*>text, len(text))


cdef void free_forest(object capsule) noexcept:
    cdef Forest* forest = <Forest*>PyCapsule_GetPointer(capsule, b"pysom.Forest")
    del forest


cdef class MarkupWalk
cdef class SyntaxSteps


cdef class Builder:
    """The items of one Forest so far. One thread uses it at a time."""

    cdef ForestBuilder trees
    cdef MarkupWalk markup  # which may have elements waiting
    cdef SyntaxSteps syntax  # likewise

    def finish(self):
        """Return a capsule for ``_core.Forest.from_capsule``, and start again."""
        if self.markup is not None:
            self.markup.flush(&self.trees)
        if self.syntax is not None:
            self.syntax.flush(&self.trees)
        return PyCapsule_New(finish_on_heap(self.trees), b"pysom.Forest", free_forest)


def add_texts(Builder builder not None, vector[string] texts):
    """Add for each text the tree that ``Forest.from_texts`` makes."""
    cdef size_t at
    with nogil:
        for at in range(texts.size()):
            builder.trees.open(string_view("#text", 5))
            builder.trees.words(view(texts[at]))
            builder.trees.close()
            builder.trees.end_item()


def check_page(bytes page not None):
    cdef string_view markup = view_bytes(page)
    with nogil:
        fault = check_html_limits(markup)
    return fault


def add_page_parts(Builder builder not None, vector[string] parts, bint text, bint attributes):
    cdef size_t at
    with nogil:
        for at in range(parts.size()):
            add_html(builder.trees, view(parts[at]), text, attributes)


include "_markup.pxi"
include "_json.pxi"
include "_syntax.pxi"
