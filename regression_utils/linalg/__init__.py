"""Fits as functions of arrays: sums of products, QR and solution paths."""
