from pysom.common.types import Array

class GraphSyntaxError(Exception): ...

class EdgeListParser:
    doubtful_comment: int
    def __init__(
        self,
        separator: str,
        source: int,
        target: int,
        weight: int,
        least_fields: int,
        most_fields: int,
        hash_starts_names: bool,
    ) -> None: ...
    def feed(self, text: str, first_line: int) -> None: ...
    def names(self) -> list[str]: ...
    def number_styles(self) -> tuple[int, int, int]: ...
    def release(self) -> tuple[Array, Array, Array, Array]: ...

_Table = tuple[Array, Array, Array, Array]

def parse_gml(text: str) -> tuple[list[str], list[str], _Table, _Table, _Table]: ...
