"""What the plugin and the command share: from paths to a report."""
