"""Jobs that are cut into shards, to fit a memory budget or to spread over a cluster."""
