"""Stored rows to pages."""
