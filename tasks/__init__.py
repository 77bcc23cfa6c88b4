"""Prefect tasks: each loads, calls the core and saves. They pass paths and ids, never frames."""
