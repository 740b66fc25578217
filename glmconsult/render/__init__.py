"""A Report in each format. Renderers lay out and round; they neither compute nor interpret."""
