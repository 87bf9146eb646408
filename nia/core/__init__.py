"""The types and tools that every stage shares."""
