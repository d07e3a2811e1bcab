"""One model per library. The timeline reads these files as source; nothing imports them."""
