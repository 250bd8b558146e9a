"""Is a new model worse than the one that it is to replace?"""
