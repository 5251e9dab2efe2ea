"""Thin Prefect tasks: load by key, call one function, store, return keys.

None uses Prefect's cache, whose key goes stale when a file changes. The store knows what is done.
"""
