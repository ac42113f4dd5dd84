"""Speed, memory and scale, measured. Each module runs as `python -m benchmarks.<name>` and prints a table."""
