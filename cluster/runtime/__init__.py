"""What every serving process needs: logs, background tasks, counters, garbage collection and file limits."""
