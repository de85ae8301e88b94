"""The record of how a Forest was read."""

from dataclasses import dataclass, replace

from pysom.files.options import FORMATS, Options

# In these the options decide what a tree holds. Bracketed trees and objects are taken as given.
DOCUMENT_FORMATS = tuple(name for name in FORMATS if name != "trees")
PLAIN_FORMATS = ("table", "text")  # a row of one column is a text
ONE_TREE = ("0",)


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """The options of :func:`pysom.read` that made a Forest, and what was done to it since.

    ``format`` is None for trees made in Python.
    """

    text: bool = False
    attributes: bool = False
    collapsed: bool = False
    label_size: int = 0  # the length of a vector label, or 0 for text
    column_names: tuple[str, ...] = ()  # those of a table that were read
    # What the lines of SVM-light-TK and KeLP held.
    tree_names: tuple[str, ...] = ONE_TREE
    vector_names: tuple[str, ...] = ()
    optional_names: tuple[str, ...] = ()  # those that some item lacked, so other data may too

    @property
    def part_names(self) -> tuple[str, ...]:
        """An item's trees, and then its feature vectors."""
        return self.tree_names + self.vector_names

    def describe_parts(self) -> str:
        count = len(self.tree_names)
        trees = f"the trees {', '.join(self.tree_names)}" if count > 1 else "one tree"
        return " and ".join([trees, *(f"the vector {name}" for name in self.vector_names)])

    def conflict(self, other: "Reading") -> str | None:
        """The options that make the two Forests' trees incomparable, as text."""
        names = ["collapsed", "label_size"]
        are_plain = self.format in PLAIN_FORMATS and other.format in PLAIN_FORMATS
        if self.format in DOCUMENT_FORMATS and other.format in DOCUMENT_FORMATS and not are_plain:
            names += ["format", "text", "attributes", "record"]
        if self.tree is not None and other.tree is not None:
            names.append("tree")
        names = [name for name in names if getattr(self, name) != getattr(other, name)]
        if not names:
            return None
        return " against ".join(
            ", ".join(f"{name}={getattr(side, name)!r}" for name in names) for side in (self, other)
        )

    def joined(self, other: "Reading") -> "Reading":
        """The reading of two Forests joined: whichever says more."""
        conflict = self.conflict(other)
        own, others = ({name.casefold() for name in side.column_names} for side in (self, other))
        if own != others and max(len(own), len(others)) > 1:
            conflict = f"columns={self.column_names} against columns={other.column_names}"
        if conflict:
            raise ValueError(f"These Forests were read differently: {conflict}.")
        says_more = self.format is None or (
            other.format in DOCUMENT_FORMATS
            and (self.format == "trees" or len(other.left_out) > len(self.left_out))
        )
        fuller = other if says_more else self
        is_one_tree = len(self.tree_names) == len(other.tree_names) == 1
        other_trees = self.tree_names if is_one_tree else other.tree_names
        unshared = {*self.part_names} ^ {*other_trees, *other.vector_names}
        return replace(
            fuller,
            tree=other.tree if self.tree is None else self.tree,
            tree_names=tuple(dict.fromkeys(self.tree_names + other_trees)),
            vector_names=tuple(dict.fromkeys(self.vector_names + other.vector_names)),
            optional_names=tuple(sorted({*self.optional_names, *other.optional_names, *unshared})),
        )

    def lacks(self, trained: "Reading") -> bool:
        """Whether items read so have other trees, or fewer vectors, than a model needs."""
        have, wanted = set(self.tree_names), set(trained.tree_names)
        if len(have) == len(wanted) == 1:
            have = wanted
        optional = set(trained.optional_names)
        may_have_more = trained.tree is not None or bool(wanted & optional)
        missing = set(trained.part_names) - have - set(self.vector_names) - optional
        return bool(missing) or not have & wanted or not (have <= wanted or may_have_more)
