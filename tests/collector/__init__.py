"""Checks of the collector that need a driver."""
