"""The arithmetic of networks on a CPU, without torch."""
