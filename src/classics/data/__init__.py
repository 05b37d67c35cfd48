"""LightningDataModules, batched augmentation and downloads."""
