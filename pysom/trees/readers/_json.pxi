# JSON as Python's decoder gives it, with an object as a tuple of its (key, value) pairs.

from operator import itemgetter

cdef object key_of = itemgetter(0)
cdef object CLOSE = object()


cdef inline bytes utf8(str text):
    return text.encode("utf-8", "replace")  # JSON can hold half a surrogate pair


# A view is taken only of an argument, which outlives it. A temporary would not.
cdef int open_node(ForestBuilder* trees, bytes label) except -1:
    trees.open(view_bytes(label))
    return 0


cdef int add_words(ForestBuilder* trees, bytes text) except -1:
    trees.words(view_bytes(text))
    return 0


def add_json(Builder builder not None, object root, bint text):
    """Add one tree. A key labels its value's node; with an array below it, it ends in []."""
    cdef ForestBuilder* trees = &builder.trees
    cdef list pending = [(None, root)]
    cdef Py_ssize_t at
    cdef bint is_root = True
    while pending:
        step = pending.pop()
        if step is CLOSE:
            trees.close()
            continue
        key, value = <tuple>step
        if type(value) is tuple:
            open_node(trees, b"#object" if key is None else utf8(key))
            pending.append(CLOSE)
            pairs = sorted(value, key=key_of)
            pairs.reverse()
            pending += pairs
        elif type(value) is list:
            open_node(trees, b"#array" if key is None else utf8(key) + b"[]")
            pending.append(CLOSE)
            for at in range(len(<list>value) - 1, -1, -1):
                pending.append((None, (<list>value)[at]))
        elif key is None and not is_root:
            if text:
                add_words(trees, scalar_text(value))
        else:
            open_node(trees, b"#value" if key is None else utf8(key))
            if text:
                add_words(trees, scalar_text(value))
            trees.close()
        is_root = False
    trees.end_item()


cdef bytes scalar_text(object value):
    if type(value) is str:
        return utf8(value)
    if value is None:
        return b"null"
    if type(value) is bool:
        return b"true" if value else b"false"
    # One writer's 2.0 is another's 2.
    return utf8(repr(value).removesuffix(".0"))


def is_json_closed(str text not None):
    """Whether the object, array or string that starts the text also ends in it. Nothing is built."""
    cdef Py_ssize_t depth = 0
    cdef bint is_in_string = False, is_escaped = False
    cdef Py_UCS4 character
    for character in text:
        if is_escaped:
            is_escaped = False
        elif is_in_string:
            is_escaped, is_in_string = character == "\\", character != '"'
        elif character == '"':
            is_in_string = True
        elif character in "[{":
            depth += 1
        elif character in "]}":
            depth -= 1
        if depth <= 0 and not is_in_string:
            return True
    return False
