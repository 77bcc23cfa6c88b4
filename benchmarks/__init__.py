"""Measurements of speed and of detection. Run each as `python -m benchmarks.NAME`."""
