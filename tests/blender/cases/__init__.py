"""The tests that run inside Blender."""
