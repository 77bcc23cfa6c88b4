"""A night's work as plain functions, shared by the flows and the backtest."""
