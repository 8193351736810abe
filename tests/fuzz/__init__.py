"""A seeded generator of random C# programs whose output is the same on every correct runtime."""
