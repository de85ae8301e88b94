# The core's JSON parser, here so that small files can share a Builder.

from libcpp.utility cimport move


cdef extern from "trees/readers/json.hpp" namespace "pysom" nogil:
    cdef cppclass CoreRecords "pysom::JsonRecords":
        vector[int64_t] places
        vector[vector[string]] fields
        vector[pair[int64_t, string]] errors
        bint is_stopped
        void drop_values()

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

    cdef int publish(self) except -1:
        self.places, self.is_stopped = self.core.places, self.core.is_stopped
        self.fields = [[own.decode() or None for own in each] for each in <list>self.core.fields]
        self.errors = [(at, why.decode(errors="ignore")) for at, why in <list>self.core.errors]
        return 0


cdef class JsonParser:
    cdef unique_ptr[CoreParser] core

    def __cinit__(self, JsonOptions options):
        self.core.reset(new CoreParser(options))

    def feed(self, bytes text not None, bint is_last):
        cdef JsonRecords found = JsonRecords()
        cdef string_view more = view_bytes(text)
        with nogil:
            found.core = self.core.get().feed(more, is_last)
        found.publish()
        return found


def add_json_files(Builder builder not None, list contents, bint text, JsonOptions options):
    """Parse whole files and add their trees, with the GIL released once. Returns each's records."""
    cdef vector[string_view] views
    cdef vector[CoreRecords] parsed = vector[CoreRecords](len(contents))
    cdef vector[vector[string]] types = vector[vector[string]](len(contents))
    cdef unique_ptr[CoreParser] parser
    cdef JsonRecords records
    cdef size_t at
    for content in contents:
        views.push_back(view_bytes(<bytes?>content))
    with nogil:
        for at in range(views.size()):
            parser.reset(new CoreParser(options))
            parsed[at] = parser.get().feed(views[at], True)
            types[at] = add_json(builder.trees, parsed[at], text)
            parsed[at].drop_values()
    found = [JsonRecords() for _ in contents]
    for at, records in enumerate(found):
        records.core, records.types = move(parsed[at]), types[at]
        records.publish()
    return found
