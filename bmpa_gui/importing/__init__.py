"""The import preview, which the File menu and the Study page share."""
