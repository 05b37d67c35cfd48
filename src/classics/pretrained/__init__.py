"""Trained weights, mapped onto our models."""
