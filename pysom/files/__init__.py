"""Finding, opening, decoding and writing files."""
