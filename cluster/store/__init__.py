"""The store, which is the only truth. Its functions take a connection and run inside `Store.read` or `Store.write`."""
