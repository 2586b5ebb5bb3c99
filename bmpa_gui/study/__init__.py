"""The Study tab: a form, a job that runs it in the background, and views of what comes back."""
