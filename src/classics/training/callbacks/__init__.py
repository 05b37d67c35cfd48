"""What our runner adds to a Lightning Trainer. Each callback has one duty, and works with any LightningModule."""
