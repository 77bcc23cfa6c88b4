"""Getting files into the lake: screening, sorting into days, merging, and late labels."""
