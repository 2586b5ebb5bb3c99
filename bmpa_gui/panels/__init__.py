"""Controls and dialogs. They send intents to the session, and show its state."""
