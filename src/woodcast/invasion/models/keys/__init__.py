"""Keys and matrices of yes-or-no questions."""
