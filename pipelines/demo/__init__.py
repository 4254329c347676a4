"""`aftercast demo`: a simulated market and made-up records, graded by the real pipeline."""
