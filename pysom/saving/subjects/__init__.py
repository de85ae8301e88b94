"""For each subject, the CLASSES that a file may name by tag, and their MIGRATIONS."""
