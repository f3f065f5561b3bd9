"""What a report says: its tables, charts and findings."""
