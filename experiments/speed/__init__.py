"""The parts of the benchmark: its inputs, its rows, and the processes that it times."""
