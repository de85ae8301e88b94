"""Plumbing that every subject shares."""
