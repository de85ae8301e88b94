# The core's JSON parser, here so that small files can share a Builder.

cdef extern from "trees/readers/json.hpp" namespace "pysom" nogil:
    cdef cppclass CoreRecords "pysom::JsonRecords":
        vector[int64_t] places
        vector[vector[string]] fields
        vector[pair[int64_t, string]] errors
        bint is_stopped

    cdef struct JsonOptions:
        vector[string] keys, fields
        bint first_field_is_class, splits_objects, splits_any, has_lines

    cdef cppclass CoreParser "pysom::JsonParser":
        CoreParser(JsonOptions) except +
        CoreRecords feed(string_view, bint) except +

    vector[string] add_json(ForestBuilder&, const CoreRecords&, bint) except +


cdef class JsonRecords:
    cdef CoreRecords core
    cdef readonly list places, fields, errors, types
    cdef readonly bint is_stopped

    def add_to(self, Builder builder not None, bint text):
        cdef vector[string] types
        with nogil:
            types = add_json(builder.trees, self.core, text)
        self.types = types


cdef class JsonParser:
    cdef unique_ptr[CoreParser] core

    def __cinit__(self, **options):
        self.core.reset(new CoreParser(<JsonOptions>options))

    def feed(self, bytes text not None, bint is_last):
        cdef JsonRecords found = JsonRecords()
        cdef string_view more = view_bytes(text)
        with nogil:
            found.core = self.core.get().feed(more, is_last)
        found.places, found.is_stopped = found.core.places, found.core.is_stopped
        found.fields = [[own.decode() or None for own in each] for each in <list>found.core.fields]
        found.errors = [(at, why.decode(errors="ignore")) for at, why in <list>found.core.errors]
        return found
