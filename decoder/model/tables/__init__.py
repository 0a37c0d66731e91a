"""The stored layouts of phrase tables. Other code uses `decoder.model.phrase_table`."""
