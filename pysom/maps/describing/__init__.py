"""Any group of items in words, by one contrast of the group with the rest."""
