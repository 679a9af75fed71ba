"""Many users' sorters, kept in SQLite and served over HTTP for any language to call."""
