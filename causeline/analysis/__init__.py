"""What structures mean, beyond single edges."""
