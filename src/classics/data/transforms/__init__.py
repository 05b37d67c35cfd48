"""Crops, colour changes and normalisation."""
