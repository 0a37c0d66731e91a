"""The `smt` command. Each subcommand is a thin call into a public function."""
