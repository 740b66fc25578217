"""The consultation by questions."""
