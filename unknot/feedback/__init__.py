"""What a student reads: its review by staff, and its formats for course systems."""
