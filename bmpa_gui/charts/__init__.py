"""The bases of all charts, and the charts that pages share."""
