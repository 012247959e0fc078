"""JSON Lines, and JSON documents that hold records. Each rule's changes are spliced into the text."""
