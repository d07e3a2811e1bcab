"""What waitfloor knows about libraries."""
