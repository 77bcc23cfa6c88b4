"""Telling people: what to say, keeping it until it is delivered, and the routes."""
