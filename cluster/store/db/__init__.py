"""The database itself: transactions, migrating, backups, idempotency keys and retention."""
