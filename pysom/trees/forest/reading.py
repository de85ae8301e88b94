"""The record of how a Forest was read."""

from dataclasses import dataclass, replace

# In these the options decide what a tree holds. Bracketed trees and objects are taken as given.
DOCUMENT_FORMATS = ("xml", "html", "json", "conllu", "code")


@dataclass(frozen=True)
class Reading:
    """The options of :func:`pysom.read` that made a Forest, and what was done to it since."""

    format: str | None = None  # None for trees made in Python
    text: bool = False
    attributes: bool = False
    record: tuple[str, ...] | None = None
    class_attribute: str | None = None
    tree: str | int | None = None
    collapsed: bool = False
    label_size: int = 0  # the length of a vector label, or 0 for text

    def conflict(self, other: "Reading") -> str | None:
        """The options that make the two Forests' trees incomparable, as text."""
        names = ["collapsed", "label_size"]
        if self.format in DOCUMENT_FORMATS and other.format in DOCUMENT_FORMATS:
            names += ["format", "text", "attributes", "record"]
            if self.attributes or self.format == "json":
                names.append("class_attribute")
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
        if conflict := self.conflict(other):
            raise ValueError(f"These Forests were read differently: {conflict}.")
        says_more = self.format is None or other.format in DOCUMENT_FORMATS
        fuller = other if says_more else self
        return replace(fuller, tree=other.tree if self.tree is None else self.tree)
