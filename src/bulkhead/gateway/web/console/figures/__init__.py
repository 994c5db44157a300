"""Works out what the pictures show, and where. Templates draw them as SVG.

Across, positions are in per cent, and down in pixels. So a picture fits any width, and its text
keeps its size.
"""
