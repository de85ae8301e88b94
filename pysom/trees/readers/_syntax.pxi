# Syntax trees from tree-sitter, whose C functions are reached only through its Python cursor.

from cpython.exc cimport PyErr_CheckSignals

import re

# The body of a #define is one token, with any comment after it.
cdef object BEFORE_COMMENT = re.compile(rb'''(?:"(?:[^"\\]|\\.)*+"?|'\\?.'|[^/]|/(?![/*]))*+''')


# What to do with a kind of node. formats/code.py has the same list.
cdef enum:
    SKIP, TOKEN, NAMED, ATOM, MACRO


# The cursor needs the GIL and building does not, so the steps of small files wait and are then
# taken together.
cdef enum:
    OPEN, CLOSE, LEAF, WORDS, END_ITEM
cdef size_t WAITING_STEPS = 1 << 16


cdef class SyntaxSteps:
    cdef vector[pair[int, string_view]] steps
    cdef list owners  # of the texts that the steps point into

    def __init__(self):
        self.owners = []

    cdef inline int add(self, int action, string_view text=string_view()) except -1:
        self.steps.push_back(pair[int, string_view](action, text))
        return 0

    cdef int flush(self, ForestBuilder* trees) except -1:
        cdef pair[int, string_view] step
        with nogil:
            for step in self.steps:
                if step.first == OPEN:
                    trees.open(step.second)
                elif step.first == CLOSE:
                    trees.close()
                elif step.first == LEAF:
                    trees.leaf(step.second)
                elif step.first == WORDS:
                    trees.words(step.second)
                else:
                    trees.end_item()
        self.steps.clear()
        self.owners = []
        return 0


def add_syntax(Builder builder not None, object root, bytes source, tuple kinds, bint text):
    """Add one tree. ``kinds`` has a label and a role for each kind of node, and then for errors."""
    cdef Py_ssize_t depth = 0, start, end, last_kind = len(kinds) - 1, kind
    cdef int role
    cdef bytes label
    builder.syntax = builder.syntax or SyntaxSteps()
    cdef SyntaxSteps steps = builder.syntax
    steps.owners += [source, kinds]
    cursor = root.walk()
    descend, advance, ascend = cursor.goto_first_child, cursor.goto_next_sibling, cursor.goto_parent
    PyErr_CheckSignals()
    while True:
        node = cursor.node
        kind = node.kind_id
        label, role = <tuple>kinds[min(kind, last_kind)]
        if role == TOKEN and depth:
            steps.add(LEAF, view_bytes(label))
        elif role != SKIP or not depth:
            steps.add(OPEN, view_bytes(label))
            if role != ATOM and descend():
                depth += 1
                continue
            if text and depth:
                start, end = node.start_byte, node.end_byte
                if role == MACRO:
                    end = BEFORE_COMMENT.match(source, start, end).end()
                if 0 <= start < end <= len(source):
                    steps.add(WORDS, string_view(<const char*>source + start, end - start))
            steps.add(CLOSE)
        while depth and not advance():
            ascend()
            steps.add(CLOSE)
            depth -= 1
        if not depth:
            steps.add(END_ITEM)
            if steps.steps.size() >= WAITING_STEPS:
                steps.flush(&builder.trees)
            return
