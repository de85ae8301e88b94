"""Reading files as trees."""
