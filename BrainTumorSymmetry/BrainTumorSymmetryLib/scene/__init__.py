"""MRML nodes to and from the library's types. No Qt. Nothing here is safe off the main thread."""
