"""Measurements behind the tables in docs/. Run one with ``python -m benchmarks.NAME``."""

import os

# Set before numpy is imported: its idle threads would count as processor time.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TQDM_DISABLE="1")
