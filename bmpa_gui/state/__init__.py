"""What is run, where the playhead is and what is shown, without any widget."""
