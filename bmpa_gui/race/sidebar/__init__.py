"""The controls that all lanes share."""
