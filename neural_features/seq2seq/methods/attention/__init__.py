"""Methods that shape the alignment head's attention."""
