"""Tests of the drtopt command and of the manual."""
