"""From commands to what the hub broadcasts."""
