"""The threads that learn, and the one object that holds the state of the app."""
