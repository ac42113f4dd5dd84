"""Walks through an engine and back: windows in, one embedding or one set of views per walk out."""
