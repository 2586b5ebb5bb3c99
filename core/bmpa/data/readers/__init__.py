"""One module for each file format, and the pieces they share. Each reader returns a Table."""
