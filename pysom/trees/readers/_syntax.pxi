# Syntax trees from tree-sitter, whose C functions are reached only through its Python cursor.

from cpython.exc cimport PyErr_CheckSignals

import re

# The body of a #define is one token, with any comment after it.
cdef object BEFORE_COMMENT = re.compile(rb'''(?:"(?:[^"\\]|\\.)*+"?|'\\?.'|[^/]|/(?![/*]))*+''')


# What to do with a kind of node. formats/code.py has the same list.
cdef enum:
    SKIP, TOKEN, NAMED, ATOM, MACRO


def add_syntax(Builder builder not None, object root, bytes source, list kinds, bint text):
    """Add one tree. ``kinds`` has a label and a role for each kind of node, and then for errors."""
    cdef ForestBuilder* trees = &builder.trees
    cdef Py_ssize_t depth = 0, start, end, last_kind = len(kinds) - 1, kind
    cdef int role
    cdef bytes label
    cursor = root.walk()
    descend, advance, ascend = cursor.goto_first_child, cursor.goto_next_sibling, cursor.goto_parent
    PyErr_CheckSignals()
    while True:
        node = cursor.node
        kind = node.kind_id
        label, role = <tuple>kinds[min(kind, last_kind)]
        if role == TOKEN and depth:
            trees.leaf(view_bytes(label))
        elif role != SKIP or not depth:
            trees.open(view_bytes(label))
            if role != ATOM and descend():
                depth += 1
                continue
            if text and depth:
                start, end = node.start_byte, node.end_byte
                if role == MACRO:
                    end = BEFORE_COMMENT.match(source, start, end).end()
                if 0 <= start < end <= len(source):
                    trees.words(string_view(<const char*>source + start, end - start))
            trees.close()
        while depth and not advance():
            ascend()
            trees.close()
            depth -= 1
        if not depth:
            trees.end_item()
            return
