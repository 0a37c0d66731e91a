"""Looking into a model's phrase table, and making it smaller."""
