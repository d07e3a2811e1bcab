"""Files from disk, an editor or a revision; modules; settings."""
