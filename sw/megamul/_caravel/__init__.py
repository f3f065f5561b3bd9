"""What a Caravel user project holds beside its layout: the firmware and the scan patterns."""
