"""Qt widgets. No image processing."""
