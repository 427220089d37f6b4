"""What the measuring commands in profiling/ share. It needs only the standard library."""
