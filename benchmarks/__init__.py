"""`python -m benchmarks` measures Aftercast on a simulated desk. See docs/performance.md."""
