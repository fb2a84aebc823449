"""One running project, and what starts, stops, saves, reloads and paces it."""
