"""Downloading, listing, decoding and caching image files."""
