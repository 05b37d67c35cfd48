"""Rerun the experiments of landmark vision papers and judge their claims."""
