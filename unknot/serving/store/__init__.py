"""The database that the servers share, and its backup."""
