"""Runs Phobos's own unittests with the plugin."""
