"""Text that is rewritten word for word, in another spelling of the same language."""
