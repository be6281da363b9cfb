"""What runs in the training process. Importing the modules here imports torch."""
