"""The constants of ``describe``, ``explain`` and ``changes``. A saved map holds them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TraitLimits:
    """What makes a fact a trait of a group, and a trait a part of its name."""

    # A group must lead the rest by so many standard errors, or chance would mark everything.
    least_surprise: float = 3.0
    least_strength: float = 0.03
    most_traits: int = 10
    most_examples: int = 5

    # Of facts that an item has or lacks. What a group has says more than what it lacks.
    most_marks: int = 50
    absence_merit: float = 0.4

    # Of columns of numbers. A range leaves out one of these shares of the group at an end.
    most_amounts: int = 10
    ends: tuple[float, ...] = (0.0, 0.05, 0.2)
    two_ends_merit: float = 0.8  # one end is easier to read
    fewest_in_range: int = 5  # fewer values fit a narrow range by chance

    # Of a vertex's attributes. Whole numbers with so few values are codes, which have no order.
    most_codes: int = 20
    fewest_holders: int = 3  # a rarer value is a name, and no trait

    name_length: int = 44
    naming_traits: int = 3
    naming_share: float = 0.4  # of the strongest trait's strength

    @property
    def ranges(self) -> list[tuple[float | None, float | None]]:
        """As quantiles of the group's values; None is an open end.

        The first is the single value in the middle. Of those that tell as much, the first is shown.
        """
        return [
            (0.5, 0.5),
            *((end, None) for end in self.ends),
            *((None, 1 - end) for end in self.ends),
            *((end, 1 - end) for end in self.ends),
        ]


@dataclass(frozen=True)
class ChangeLimits:
    """What makes a difference a reason that an item is unusual, or a cause for alarm."""

    enough_items: int = 20  # what so many training items agree on is expected of a new one
    # A place is open to new keys or categories if this share of the items have one of their own.
    open_share: float = 0.02
    far: int = 3  # times the largest count, or the range, that training saw

    # Of rows. A column is a reason if it holds this share of what parts a row from its look-alikes.
    least_share: float = 0.1
    most_reasons: int = 3
    rim_share: float = 0.01  # at each end of a column; a few far rows are much like each other

    # Of documents. Records have few optional paths, and prose, drawings and programs have many.
    regular_share: float = 0.25
    fewest_witnesses: int = 3  # in a regular kind
    rare_share: float = 0.02
    # A document is of a kind if it fits half as well as its worst, and better than a bare root.
    known_share: float = 0.5
    bare_fit: float = 0.25
    alike_distance: float = 1.0  # within which a document of no kind still resembles another
    # Nearly every text has a word of its own, so words are a reason only if this share are rare.
    rare_words_share: float = 0.25
    most_words: int = 4
