"""What characters know and remember: a SQLite store and an index over it."""
