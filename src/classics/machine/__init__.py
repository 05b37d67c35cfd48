"""Hardware, clusters, and what differs between operating systems."""
