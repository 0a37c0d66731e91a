"""Methods that show the network other translations beside the source."""
