"""Random D programs that must print the same checksum with and without the plugin."""
