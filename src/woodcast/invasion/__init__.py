"""Screening of non-native plants: a random forest beside four simpler models."""
