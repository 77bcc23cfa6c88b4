"""Nightly network anomaly alerts from the disagreement of two unlike classifiers."""
