"""One file a format version."""
