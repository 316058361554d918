"""Every message between processes, as a named type."""
