"""`moonbox new`: copies the game in template/, and adds what an editor needs."""
