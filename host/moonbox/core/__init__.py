"""Plain data, which any layer may use."""
