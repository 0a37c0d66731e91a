"""Methods that change what the network predicts."""
