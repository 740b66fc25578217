"""A Report in each format. Renderers lay out and round; they neither compute nor interpret."""

import logging

# Without a handler, matplotlib's remarks on its font cache would reach the terminal as it is imported.
logging.getLogger("matplotlib").addHandler(logging.NullHandler())
