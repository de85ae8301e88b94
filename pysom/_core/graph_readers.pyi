from pysom.common.types import Array

class GraphSyntaxError(Exception): ...

_Table = tuple[Array, Array, Array, Array]

def parse_gml(text: str) -> tuple[list[str], list[str], _Table, _Table, _Table]: ...
