"""The `runnable` tests of the D compiler."""
