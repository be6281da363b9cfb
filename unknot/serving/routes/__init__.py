"""The routes, one file a subject. They check the caller and leave the work to others."""
