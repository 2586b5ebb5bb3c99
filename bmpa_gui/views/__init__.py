"""One file for each chart. A view has one way in: a frame."""
