"""What operators read and write: searches, reports, the timeline, drains and the audit log."""
