"""DDPM's Algorithms 3 and 4 as a codec that writes real bytes."""
