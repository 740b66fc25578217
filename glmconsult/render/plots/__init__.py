"""Figures as pictures.

A plot is laid out once, as plain marks, which SVG, LaTeX and matplotlib each paint. matplotlib's own axes
cost more than the whole analysis, and cannot be set inside a .tex file.
"""
