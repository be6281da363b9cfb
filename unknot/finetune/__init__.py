"""Training pairs, LoRA training, and an adapter's trial. See docs/finetune.md."""
