"""Maps of whole documents."""
