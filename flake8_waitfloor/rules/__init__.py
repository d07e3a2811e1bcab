"""One module per finding, each with its page of documentation."""
