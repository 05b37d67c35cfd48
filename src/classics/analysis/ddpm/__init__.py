"""What Ho, Jain and Abbeel measure: code lengths, progressive sampling and sample quality."""
