"""Biochemistry: what a table's features are, and which reactions join them. All of it offline."""
