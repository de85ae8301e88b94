# cython: language_level=3, boundscheck=False, wraparound=False
# distutils: language = c++
"""Walks that turn what other libraries have parsed into a Forest. Each has a file of its own."""

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libcpp.string cimport string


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


cdef inline string_view view(const string& text) noexcept nogil:
    return string_view(text.data(), text.size())


cdef inline string_view view_bytes(bytes text):
    return string_view(<const char*>text, len(text))


cdef void free_forest(object capsule) noexcept:
    cdef Forest* forest = <Forest*>PyCapsule_GetPointer(capsule, b"pysom.Forest")
    del forest


cdef class MarkupWalk


cdef class Builder:
    """The items of one Forest so far. One thread uses it at a time."""

    cdef ForestBuilder trees
    cdef MarkupWalk markup  # which may have elements waiting

    def finish(self):
        """Return a capsule for ``_core.Forest.from_capsule``, and start again."""
        if self.markup is not None:
            self.markup.flush(&self.trees)
        return PyCapsule_New(finish_on_heap(self.trees), b"pysom.Forest", free_forest)


include "_markup.pxi"
include "_json.pxi"
include "_syntax.pxi"
