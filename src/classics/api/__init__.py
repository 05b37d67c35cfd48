"""What `import classics` offers. The commands run on the same code."""
